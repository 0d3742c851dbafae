"""Closing the loop: runs flag agreed outlines that look like another sign. Only the job imports torch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from django import forms
from django.db.models import QuerySet
from django.urls import reverse

from annotation.models import Glyph, Outline
from annotation.outlining import KIND
from annotation.outlining.review import flag_for_review, review_queue
from crowd.models import Campaign, Item
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from glyphlab.progress import Progress, part, tracked
from training.engine.samples import TEST
from training.models import Run, Sample
from training.runs import runs_of, trained
from training.stored import classifier_of
from visual.forms import RunsField

FUNCTION = f"{__name__}.check"
SURE_PERCENT = 90
SAME_GLYPH = 0.3  # the share of the smaller of two outlines that lies in the other
BATCH = 512


class Agreed(NamedTuple):
    item: int
    outline: Outline  # not saved


def plan_check(campaign: Campaign, runs: Sequence[Run], sure: float = SURE_PERCENT / 100) -> Job:
    if (
        campaign.kind != KIND
        or not runs
        or any(not r.file or r.dataset.project_id != campaign.project_id for r in runs)
    ):
        raise Refusal("Choose an outline campaign, and trained runs of the same project.")
    arguments: dict[str, Any] = {"campaign": campaign.pk, "runs": [run.pk for run in runs], "sure": sure}
    return create_job(campaign.project, f"Check the outlines of “{campaign}”", FUNCTION, **arguments)


def checks_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(function=FUNCTION, state=Job.State.DONE).order_by("-pk")


def check(progress: Progress, campaign: int, runs: list[int], sure: float) -> dict[str, Any]:
    """Each outline is judged by the first of the runs that knows its sign and never learnt from that glyph."""
    row = Campaign.objects.select_related("project").get(pk=campaign)
    waiting, reasons, known_signs = _agreed(row), dict[int, str](), set()
    total = len(waiting)
    for index, run in enumerate(chosen := list(runs_of(row.project).filter(pk__in=runs))):
        signs, learnt = {sign["id"] for sign in run.dataset.signs}, _learnt(run)
        known_signs |= signs
        fair = [each.outline.glyph.sign_id in signs and not _among(each.outline, learnt) for each in waiting]
        judged = [each for each, is_fair in zip(waiting, fair, strict=True) if is_fair]
        waiting = [each for each, is_fair in zip(waiting, fair, strict=True) if not is_fair]
        reasons |= _doubts(run, judged, sure, part(progress, index / len(chosen), (index + 1) / len(chosen)))
    flag_for_review(row, reasons)
    unknown = sum(each.outline.glyph.sign_id not in known_signs for each in waiting)
    return {
        "campaign": campaign,
        "outlines": total,
        "judged": total - len(waiting),
        "trained_on": len(waiting) - unknown,
        "unknown_sign": unknown,
        "flagged": sorted(reasons),
        "url": reverse("visual:check", args=[row.project.slug]),
    }


def _agreed(campaign: Campaign) -> list[Agreed]:
    """Without those that an earlier check flagged: a researcher has seen them, or soon will."""
    results = checks_of(campaign.project).values_list("result", flat=True)
    flagged = {item for result in results for item in result["flagged"]}
    items = review_queue(campaign, [Item.State.AGREED, Item.State.ACCEPTED]).values_list("pk", "data", "result")
    marks = [
        (pk, target["glyph"], mark["outline"])
        for pk, data, result in items.iterator()
        for target, mark in zip(data["targets"], result["marks"], strict=True)
        if mark["outline"] and pk not in flagged
    ]
    glyphs = Glyph.objects.select_related("page", "sign", "block").in_bulk([glyph for _, glyph, _ in marks])
    agreed = [Agreed(pk, Outline(glyph=glyphs[glyph], geometry=wkt)) for pk, glyph, wkt in marks if glyph in glyphs]
    return sorted(agreed, key=lambda each: each.outline.glyph.page_id)  # so that each page is decoded once


def _learnt(run: Run) -> dict[int, np.ndarray]:
    """By page, the regions that this run, or one that it started from, was trained or validated on."""
    datasets = [each.dataset_id for each in run.lineage()]
    by_page = defaultdict(list)
    samples = Sample.objects.filter(dataset__in=datasets).exclude(side=TEST)
    for page, wkt in samples.values_list("outline__glyph__page", "outline__geometry").iterator():
        by_page[page].append(wkt)
    return {page: shapely.from_wkt(wkts) for page, wkts in by_page.items()}


def _among(outline: Outline, learnt: dict[int, np.ndarray]) -> bool:
    """By place and not by name, as a wrong outline lies on a neighbour, which may have been learnt."""
    if (regions := learnt.get(outline.glyph.page_id)) is None:
        return False
    region = outline.region
    near = regions[shapely.intersects(region, regions)]
    shared = shapely.area(shapely.intersection(region, near))
    return bool((shared > SAME_GLYPH * np.minimum(region.area, shapely.area(near))).any())


def _doubts(run: Run, agreed: list[Agreed], sure: float, progress: Progress) -> dict[int, str]:
    from training.cutting import crop_like  # brings OpenCV

    classifier, reasons = classifier_of(run), {}
    label_of = {sign["id"]: label for label, sign in enumerate(run.dataset.signs)}
    for start in tracked(range(0, len(agreed), BATCH), progress, run.name):
        batch = agreed[start : start + BATCH]
        crops = [crop_like(run.dataset, each) for _, each in batch]
        for (item, outline), guesses in zip(batch, classifier.probabilities(crops), strict=True):
            guess, asked = run.dataset.signs[guesses.argmax()], outline.glyph.sign
            if guess["id"] != asked.pk and (doubt := 1 - guesses[label_of[asked.pk]]) >= sure:
                reasons[item] = (
                    f"Run {run.pk} is {min(doubt, 0.99):.0%} sure that this is not {asked.code[:40]}. "
                    f"It looks most like {guess['code'][:40]}. Is it the wrong glyph?"
                )
    return reasons


class CheckForm(forms.Form):
    sure = forms.IntegerField(
        label="Flag when a run is at least this sure that it is another sign, %",
        initial=SURE_PERCENT,
        min_value=1,
        max_value=100,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        runs, campaigns = trained(runs_of(project)), project.campaigns.filter(kind=KIND).order_by("-pk")
        super().__init__(data, initial={"runs": list(runs[:5])})
        self.possible = runs.exists() and campaigns.exists()
        self.fields["campaign"] = forms.ModelChoiceField(campaigns, empty_label=None)
        self.fields["runs"] = RunsField(
            runs,
            help_text="Each outline goes to a run that never trained on it. The runs of five folds cover them all.",
        )
        self.order_fields(["campaign", "runs"])

    def plan(self) -> Job:
        values = self.cleaned_data
        return plan_check(values["campaign"], list(values["runs"]), values["sure"] / 100)
