"""The numbers behind an outline campaign's analysis, computed afresh from its judgments."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice
from statistics import fmean

import shapely

from annotation.consensus import fuse
from annotation.geometry import Overlap, Region, like_for_like, overlap
from annotation.models import Glyph
from annotation.outlines import known_outlines
from annotation.outlining.concluding import fuse_marks
from crowd.kinds import Json
from crowd.models import Campaign, Item, Judgment, Participant
from glyphlab.progress import Progress

MOST_JUDGMENTS = 5
COMBINATIONS = 10


@dataclass
class Measured:
    """One glyph's judgments. What needs a known outline is empty without one."""

    sign: str
    is_test: bool
    judgments: int
    consensus: Json
    variant_rank: int | None  # the chosen variant's place on screen, from 1
    scholars_damage: int | None
    plain: Overlap | None = None
    hulls: Overlap | None = None
    each_f: list[tuple[str, float]] = field(default_factory=list)  # recruiting channel, and f on hulls
    f_by_count: dict[int, float] = field(default_factory=dict)


def measure(campaign: Campaign, progress: Progress) -> Iterator[Measured]:
    """From the participants in good standing, on real items and test questions alike."""
    known = {
        glyph: rest
        for glyph, *rest in known_outlines(campaign.project)
        .exclude(item__campaign=campaign)
        .values_list("glyph", "geometry", "shape")
    }
    quality = dict(
        Glyph.objects.filter(page__project=campaign.project, quality__isnull=False).values_list("pk", "quality")
    )
    trusted = campaign.participants.filter(status=Participant.Status.WORKING).values_list("pk", "references")
    channels = {pk: found.get("source") or found.get("STUDY_ID") or "direct" for pk, found in trusted}
    answers = defaultdict(list)
    judgments = Judgment.objects.filter(item__campaign=campaign).exclude(standing=Judgment.Standing.SURPLUS)
    for item_id, participant, answer in (
        judgments.order_by("pk").values_list("item", "participant", "answer").iterator()
    ):
        if participant in channels:
            answers[item_id].append((channels[participant], answer["marks"]))

    items = campaign.items.exclude(state=Item.State.WITHDRAWN).exclude(role=Item.Role.WORK, judged=0)
    for done, item in enumerate(item for item in items.iterator() if item.pk in answers):
        progress(done / len(answers), "Measuring outlines")
        is_test = item.role != Item.Role.WORK
        # A test question has an answer from nearly everyone. A few stand for it, as for a real item.
        given = answers[item.pk][: MOST_JUDGMENTS if is_test else None]
        for index, target in enumerate(item.data["targets"]):
            consensus = fuse_marks([marks[index] for _, marks in given])
            ranks = {variant: rank for rank, (variant, _) in enumerate(target["variants"], start=1)}
            damage = None if (recorded := quality.get(target["glyph"])) is None else 5 - recorded
            row = Measured(target["sign"], is_test, len(given), consensus, ranks.get(consensus.get("variant")), damage)
            rights = [(right["outline"], right["shape"]) for right in item.truth if right["target"] == index]
            if truth := rights[0] if rights else known.get(target["glyph"]):
                drawn = [(channel, marks[index]["outline"]) for channel, marks in answers[item.pk]]
                _against_truth(row, drawn, shapely.from_wkt(truth[0]), truth[1])
            yield row


def _against_truth(row: Measured, drawn: list[tuple[str, str | None]], truth: Region, shape: str) -> None:
    def on_hulls(region: Region) -> Overlap:
        return overlap(*like_for_like(region, truth, "box" if shape == "box" else "ink"))

    regions = shapely.from_wkt([outline or "POLYGON EMPTY" for _, outline in drawn])
    fused = shapely.from_wkt(row.consensus["outline"] or "POLYGON EMPTY")
    row.hulls = on_hulls(fused)
    row.plain = row.hulls if shape == "box" else overlap(fused, truth)
    row.each_f = [(channel, on_hulls(region).f) for (channel, _), region in zip(drawn, regions, strict=True)]
    row.f_by_count = {1: fmean(f for _, f in row.each_f[: row.judgments]), row.judgments: row.hulls.f}
    for count in range(2, min(row.judgments, MOST_JUDGMENTS + 1)):
        subsets = islice(combinations(regions[: row.judgments], count), COMBINATIONS)
        row.f_by_count[count] = fmean(on_hulls(fuse(subset)).f for subset in subsets)
