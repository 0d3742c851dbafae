"""The jobs that compute heatmaps. Only workers and commands import this."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from annotation.images import resize_to, to_png
from glyphlab.models import Project
from glyphlab.progress import Progress, part
from training.models import Run, Sample
from training.stored import classifier_of, samples_of
from visual.explain.methods import heatmaps
from visual.heatmaps import Kind
from visual.models import PREDICTED_SIGN, TRUE_SIGN, Heatmap
from visual.pictures import EDGE
from visual.scoring import score, unscored_runs, unscored_samples

BATCH = 128


def explain_runs(progress: Progress, runs: list[int], samples: list[int], method: str, target: int) -> dict[str, Any]:
    chosen = list(Run.objects.filter(pk__in=runs).select_related("dataset"))
    glyphs = list(Sample.objects.select_related("outline__glyph").in_bulk(samples).values())
    for index, run in enumerate(chosen):
        explain(run, glyphs, Kind(method, target), part(progress, index / len(chosen), (index + 1) / len(chosen)))
    return {"heatmaps": len(chosen) * len(glyphs)}


def score_runs(progress: Progress, project: int) -> dict[str, Any]:
    runs, count = unscored_runs(Project.objects.get(pk=project)), 0
    for index, run in enumerate(runs):
        share = part(progress, index / len(runs), (index + 1) / len(runs))
        count += len(explain(run, list(unscored_samples(run)), Kind(), share))
    return {"heatmaps": count}


def explain(run: Run, samples: Sequence[Sample], kind: Kind, progress: Progress) -> dict[int, Heatmap]:
    """These samples' heatmaps, by sample. Those that are missing are computed and stored."""
    stored = run.heatmaps.filter(**kind._asdict())
    done = set(stored.values_list("sample", flat=True))
    if missing := [sample for sample in samples if sample.pk not in done]:
        classifier, all_crops = classifier_of(run), samples_of(run.dataset).crops
        predicted = dict(run.predictions.values_list("sample", "label"))
    for start in range(0, len(missing), BATCH):
        progress(start / len(missing), run.name)
        batch = missing[start : start + BATCH]
        labels = [{TRUE_SIGN: s.label, PREDICTED_SIGN: predicted[s.pk]}.get(kind.target, kind.target) for s in batch]
        maps = heatmaps(classifier, [all_crops[sample.index] for sample in batch], labels, kind.method)
        rows = [
            Heatmap(run=run, sample=sample, png=_packed(heat), **kind._asdict())
            for sample, heat in zip(batch, maps, strict=True)
        ]
        for row in rows:
            score(row)
        Heatmap.objects.bulk_create(rows, ignore_conflicts=True)
    wanted = {sample.pk for sample in samples}
    return {heatmap.sample_id: heatmap for heatmap in stored.iterator() if heatmap.sample_id in wanted}


def _packed(heat: np.ndarray) -> bytes:
    grey = Image.fromarray((heat * 255).round().astype(np.uint8))
    return to_png(resize_to(grey, EDGE) if max(grey.size) > EDGE else grey)
