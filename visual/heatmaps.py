"""Asking for heatmaps, and laying them over their glyphs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotation.crops import crop
from annotation.images import resize_to
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from training.engine.samples import TEST
from training.models import Dataset, Run, Sample
from visual.explain.overlays import two_colour

EDGE = 256
FUNCTION = "visual.explaining.explain_runs"


def plan_heatmaps(runs: Sequence[Run], limit: int | None) -> Job:
    title = f"Heatmaps of {', '.join(map(str, runs))}"
    return create_job(runs[0].dataset.project, title, FUNCTION, runs=[run.pk for run in runs], limit=limit)


def test_samples(dataset: Dataset, limit: int | None = None) -> list[Sample]:
    """One glyph of each sign, then a second of each, and so on, so that any limit covers the signs evenly."""
    samples = dataset.samples.filter(side=TEST).order_by("index")
    seen: Counter[int] = Counter()

    def turn(sample: Sample) -> int:
        seen[sample.label] += 1
        return seen[sample.label]

    return sorted(samples, key=turn)[:limit]


def glyph_picture(sample: Sample) -> Image.Image:
    return resize_to(crop(sample.outline.glyph.page, sample.box), EDGE)


def overlay(picture: Image.Image, heat: np.ndarray) -> Image.Image:
    """`heat` is stretched over the picture."""
    fitted = np.asarray(Image.fromarray(heat.astype(np.float32)).resize(picture.size, Image.Resampling.BILINEAR))
    return Image.fromarray(two_colour(np.asarray(picture), fitted))
