"""From rows to the engine's objects: a dataset's samples and a run's classifier."""

from functools import lru_cache
from typing import TYPE_CHECKING

from django.core.files.storage import default_storage

from glyphlab import files
from training.engine.samples import Samples, open_samples
from training.models import Dataset, Run

if TYPE_CHECKING:
    from training.engine.classifier import Classifier


def samples_of(dataset: Dataset) -> Samples:
    """Its crops stay on disk until they are read."""
    return _mapped(dataset.file)


@lru_cache(maxsize=4)
def _mapped(name: str) -> Samples:
    with default_storage.open(name) as file:  # a bucket's comes as a copy on this host
        return open_samples(file)


def classifier_of(run: Run) -> "Classifier":
    """Imports torch, so it is not for the web process."""
    from training.engine.classifier import Classifier
    from training.engine.devices import best_device

    return Classifier.load(files.read(run.file), best_device())
