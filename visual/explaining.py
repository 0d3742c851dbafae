"""The job that computes heatmaps. Only workers and commands import it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from glyphlab import files
from glyphlab.progress import Progress, part
from training.engine.classifier import Classifier
from training.engine.devices import best_device
from training.engine.samples import load_samples
from training.models import Run, Sample
from visual.explain.grad_cam import grad_cam
from visual.heatmaps import test_samples
from visual.models import GRID, Heatmap

BATCH = 256


def explain_runs(progress: Progress, runs: list[int], limit: int | None) -> dict[str, Any]:
    count = 0
    for index, run in enumerate(Run.objects.filter(pk__in=runs).select_related("dataset")):
        samples = test_samples(run.dataset, limit)
        explain(run, samples, part(progress, index / len(runs), (index + 1) / len(runs)))
        count += len(samples)
    return {"heatmaps": count}


def explain(run: Run, samples: Sequence[Sample], progress: Progress) -> None:
    """Store the heatmaps that these samples still lack."""
    done = set(run.heatmaps.values_list("sample", flat=True))
    if not (missing := [sample for sample in samples if sample.pk not in done]):
        return
    classifier = Classifier.load(files.read(run.file), best_device())
    all_crops = load_samples(files.read(run.dataset.file)).crops
    for start in range(0, len(missing), BATCH):
        progress(start / len(missing), run.name)
        batch = missing[start : start + BATCH]
        crops = [all_crops[sample.index] for sample in batch]
        maps = grad_cam(classifier, crops, [sample.label for sample in batch])
        rows = (
            Heatmap(
                run=run, sample=sample, grid=_packed(heat), predicted=int(guess.argmax()), confidence=float(guess.max())
            )
            for sample, heat, guess in zip(batch, maps, classifier.probabilities(crops), strict=True)
        )
        Heatmap.objects.bulk_create(rows, ignore_conflicts=True)


def _packed(heat: np.ndarray) -> bytes:
    return (
        Image.fromarray((heat * 255).round().astype(np.uint8)).resize((GRID, GRID), Image.Resampling.BILINEAR).tobytes()
    )
