"""Asking for heatmaps. The work itself is in `explaining`, which only workers and commands import."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from training.engine.samples import TEST
from training.models import Dataset, Run, Sample
from training.runs import trained_networks
from visual.explain import DEFAULT_METHOD, METHODS
from visual.models import PREDICTED_SIGN, TRUE_SIGN

MODULE = "visual.explaining"


class Kind(NamedTuple):
    method: str = DEFAULT_METHOD
    target: int = TRUE_SIGN

    def in_words(self, dataset: Dataset) -> str:
        names = {TRUE_SIGN: "the true sign", PREDICTED_SIGN: "the predicted sign"}
        return f"{METHODS[self.method]} for {names.get(self.target) or dataset.signs[self.target]['code']}"


def usual_method(runs: Sequence[Run]) -> str:
    """Glyphlab's own nets judge a whole glyph in each late cell, so their Grad-CAM often lies beside the strokes."""
    return "layer-cam" if all(run.architecture.family == "residual" for run in runs) else DEFAULT_METHOD


def require_network(run: Run) -> None:
    if not trained_networks(run.dataset.project).filter(pk=run.pk).exists():
        raise Refusal(f"{run} has no trained network to look into.")


def label_of(dataset: Dataset, code: str) -> int:
    for label, sign in enumerate(dataset.signs):
        if sign["code"] == code:
            return label
    raise Refusal(f"The dataset “{dataset}” has no sign “{code}”.")


def plan_heatmaps(
    runs: Sequence[Run], limit: int | None, kind: Kind | None = None, among: QuerySet[Sample] | None = None
) -> Job:
    """Of up to `limit` test glyphs of the runs' one dataset, or of those `among` them, that still lack a heatmap."""
    for run in runs:
        require_network(run)
    if len({run.dataset_id for run in runs}) != 1:
        raise Refusal("Choose runs on one dataset.")
    kind = kind or Kind(usual_method(runs))
    samples = tested_samples(runs[0].dataset) if among is None else among
    lacking = samples.exclude(pk__in=with_heatmaps(samples, runs, kind).values("pk"))
    arguments: dict[str, Any] = {"runs": [run.pk for run in runs], "samples": spread_over_signs(lacking, limit)}
    title, function = f"Heatmaps of {', '.join(map(str, runs))}", f"{MODULE}.explain_runs"
    return create_job(runs[0].dataset.project, title, function, **arguments, **kind._asdict())


def latest_job(project: Project) -> Job | None:
    return project.jobs.filter(function__startswith=MODULE).order_by("pk").last()


def tested_samples(dataset: Dataset) -> QuerySet[Sample]:
    return dataset.samples.filter(side=TEST).select_related("outline__glyph").order_by("index")


def with_heatmaps(samples: QuerySet[Sample], runs: Sequence[Run], kind: Kind) -> QuerySet[Sample]:
    """Those that have one from every run."""
    for run in runs:
        samples = samples.filter(pk__in=run.heatmaps.filter(**kind._asdict()).values("sample"))
    return samples


def rightly_named(samples: QuerySet[Sample], runs: Sequence[Run]) -> QuerySet[Sample]:
    for run in runs:
        samples = samples.filter(pk__in=run.predictions.filter(label=F("sample__label")).values("sample"))
    return samples


def spread_over_signs(samples: QuerySet[Sample], limit: int | None) -> list[int]:
    """The keys of one glyph of each sign, then a second of each, and so on, so that a limit covers the signs evenly."""
    seen: Counter[int] = Counter()

    def turn(row: tuple[int, int]) -> int:
        seen[row[1]] += 1
        return seen[row[1]]

    return [pk for pk, _ in sorted(samples.values_list("pk", "label"), key=turn)[:limit]]
