"""From rows to the engine's objects. It imports torch, so it is not for the web process."""

import io

import numpy as np
from PIL import Image

from glyphlab import files
from training.engine.devices import best_device
from training.engine.handwriting.recogniser import Recogniser
from training.models import Run, TextSample


def recogniser_of(run: Run) -> Recogniser:
    """For a run that is paused, as of its last epoch."""
    return Recogniser.load(files.read(run.file or run.checkpoint), best_device())


def ink_of_sample(recogniser: Recogniser, sample: TextSample) -> np.ndarray:
    grey = np.asarray(Image.open(io.BytesIO(files.read(sample.image)), formats=["JPEG"]))
    return recogniser.ink(grey, sample.line_height)
