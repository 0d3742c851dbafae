"""Glyphs by runs: which rows a gallery shows, and their heatmaps."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.http import QueryDict

from glyphlab.models import Job, Project
from training.models import Prediction, Run, Sample
from training.runs import trained_networks
from visual.forms import GalleryForm, HeatmapsForm, latest_runs
from visual.heatmaps import plan_heatmaps, rightly_named, tested_samples, with_heatmaps
from visual.models import Heatmap

GLYPHS_A_JOB = 2000


class Cell(NamedTuple):
    run: Run
    heatmap: Heatmap
    guess: str
    confidence: float


class Row(NamedTuple):
    sample: Sample
    sign: str
    cells: list[Cell]


def gallery_choice(project: Project, query: QueryDict) -> GalleryForm:
    data = query.copy()
    if "runs" not in data:  # so that the form shows them ticked
        data.setlist("runs", [str(run.pk) for run in latest_runs(trained_networks(project), 4)])
    return GalleryForm(project, data)


def plan_rendering(choice: HeatmapsForm) -> Job:
    return plan_heatmaps(choice.runs, GLYPHS_A_JOB, choice.kind, filtered(choice))


def filtered(choice: HeatmapsForm) -> QuerySet[Sample]:
    """A glyph passes the confidence filter if one run does. Among wrong answers, it must be a wrong run."""
    values, samples = choice.cleaned_data, tested_samples(choice.dataset).order_by("label", "index")
    if choice.label is not None:
        samples = samples.filter(label=choice.label)
    if values["outcome"] == "right":
        samples = rightly_named(samples, choice.runs)
    least, most = values["least"] or 0, 100 if values["most"] is None else values["most"]
    if (least, most) == (0, 100) and values["outcome"] != "wrong":
        return samples
    witnesses = Prediction.objects.filter(run__in=choice.runs, confidence__range=(least / 100, most / 100))
    if values["outcome"] == "wrong":
        witnesses = witnesses.exclude(label=F("sample__label"))
    return samples.filter(pk__in=witnesses.values("sample"))


def rendered(choice: HeatmapsForm) -> QuerySet[Sample]:
    return with_heatmaps(filtered(choice), choice.runs, choice.kind)


def rows_of(choice: HeatmapsForm, samples: Sequence[Sample]) -> list[Row]:
    shown, codes = {"run__in": choice.runs, "sample__in": samples}, [sign["code"] for sign in choice.dataset.signs]
    heatmaps = {(h.run_id, h.sample_id): h for h in Heatmap.objects.filter(**shown, **choice.kind._asdict())}
    guesses = {(p.run_id, p.sample_id): (codes[p.label], p.confidence) for p in Prediction.objects.filter(**shown)}
    return [
        Row(
            sample,
            codes[sample.label],
            [Cell(run, heatmaps[run.pk, sample.pk], *guesses[run.pk, sample.pk]) for run in choice.runs],
        )
        for sample in samples
    ]
