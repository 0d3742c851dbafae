"""Runs' heatmaps against the marked diagnostic parts."""

from typing import Any

import numpy as np
import shapely
from django.db.models import Avg, Count, Q, QuerySet

from annotation.crops import mask
from annotation.geometry import Box
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from training.models import Run, Sample
from training.runs import trained_networks
from visual.explain import METHODS
from visual.explain.scores import centred_blob, part_score
from visual.heatmaps import MODULE, Kind, tested_samples
from visual.models import TRUE_SIGN, Heatmap

FIELDS = ("precision", "recall", "peak_inside", "blob_precision", "blob_recall", "blob_peak_inside")


def mask_on_crop(wkt: str, sample: Sample, size: tuple[int, int]) -> np.ndarray:
    """A region of the page, on the sample's crop when that is stretched to this width and height."""
    scale = np.array(size) / (sample.width, sample.height)
    region = shapely.transform(shapely.from_wkt(wkt), lambda points: (points - (sample.left, sample.top)) * scale)
    return mask(region, Box(0, 0, *size))


def score(heatmap: Heatmap) -> None:
    """Fill in its scores, without saving."""
    values: tuple[Any, ...] = (None,) * len(FIELDS)
    if heatmap.target == TRUE_SIGN and (parts := heatmap.sample.outline.glyph.parts):
        heat = heatmap.heat
        if (inside := mask_on_crop(parts, heatmap.sample, (heat.shape[1], heat.shape[0]))).any():
            values = (*part_score(heat, inside), *part_score(centred_blob(heat), inside))
    for field, value in zip(FIELDS, values, strict=True):
        setattr(heatmap, field, value)


def score_again(glyph: int) -> None:
    heatmaps = list(Heatmap.objects.filter(sample__outline__glyph=glyph).select_related("sample__outline__glyph"))
    for heatmap in heatmaps:
        score(heatmap)
    Heatmap.objects.bulk_update(heatmaps, FIELDS)


def unscored_samples(run: Run) -> QuerySet[Sample]:
    done = run.heatmaps.filter(**Kind()._asdict()).values("sample")
    return tested_samples(run.dataset).exclude(outline__glyph__parts="").exclude(pk__in=done)


def unscored_runs(project: Project) -> list[Run]:
    return [run for run in trained_networks(project) if unscored_samples(run).exists()]


def plan_scoring(project: Project) -> Job:
    """Grad-CAM for every marked test glyph of every run."""
    return create_job(project, "Score the runs against the marked parts", f"{MODULE}.score_runs", project=project.pk)


def score_table(project: Project) -> list[dict[str, Any]]:
    """For each run and method: its `own` mean scores, and the `blob`'s."""
    runs = trained_networks(project).in_bulk()
    scored = Heatmap.objects.filter(run__in=runs, precision__isnull=False).values("run", "method")
    measures = _measures("own", "") | _measures("blob", "blob_")
    table = []
    for row in scored.annotate(glyphs=Count("pk"), **measures).order_by("-run", "method"):
        run = {"run": row["run"], "name": str(runs[row["run"]]), "method": METHODS[row["method"]]}
        table.append(run | {"glyphs": row["glyphs"], "own": _means(row, "own"), "blob": _means(row, "blob")})
    return table


def _measures(whose: str, prefix: str) -> dict[str, Any]:
    return {
        f"{whose}_mean_precision": Avg(f"{prefix}precision"),
        f"{whose}_mean_recall": Avg(f"{prefix}recall"),
        f"{whose}_overlaps": Count("pk", filter=Q(**{f"{prefix}recall__gt": 0})),
        f"{whose}_hits": Count("pk", filter=Q(**{f"{prefix}peak_inside": True})),
    }


def _means(row: Any, whose: str) -> dict[str, float]:
    return {
        "precision": row[f"{whose}_mean_precision"],
        "recall": row[f"{whose}_mean_recall"],
        "overlap_rate": row[f"{whose}_overlaps"] / row["glyphs"],
        "hit_rate": row[f"{whose}_hits"] / row["glyphs"],
    }
