"""Test questions for the outline task: from known outlines, from accepted ones, or drawn for the purpose."""

from collections.abc import Iterable
from random import Random

import shapely
from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.cutting import outline_glyph
from annotation.geometry import Box, clip, to_wkt
from annotation.models import Glyph, Outline, Variant
from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.questions import add_questions, edit_question, questions_of, withdraw_question
from glyphlab.errors import Refusal
from glyphlab.models import User

FAIR_QUALITY = 3
CANDIDATES = 1000


def questions_from_outlines(campaign: Campaign, count: int, role: str = "", random: Random | None = None) -> int:
    """Make up to `count`, from glyphs picked at random among those that are fair to ask. Returns how many."""
    work = campaign.items.filter(role=Item.Role.WORK).exclude(subject__in=questions_of(campaign).values("subject"))
    outlined = work.filter(Exists(Outline.objects.filter(glyph=OuterRef("subject"), current=True)))
    items = list(outlined.order_by("pk")[: max(CANDIDATES, 3 * count)])
    (random or Random()).shuffle(items)
    outlines, on_show = _outlines(items), _variant_glyphs(campaign)
    usable = [item for item in items if all(pk in outlines and pk not in on_show for pk in _glyphs(item))]
    if not usable:
        raise Refusal("No item has a known outline to make a test question from. Draw some below.")

    # Damaged glyphs and the smallest quarter come last: even careful people miss those.
    areas = {item.pk: min(outlines[pk].region.area for pk in _glyphs(item)) for item in usable}
    small = sorted(areas.values())[len(usable) // 4]
    damaged = set(Glyph.objects.filter(pk__in=outlines, quality__lt=FAIR_QUALITY).values_list("pk", flat=True))
    usable.sort(key=lambda item: (not damaged.isdisjoint(_glyphs(item)), areas[item.pk] < small))
    chosen = usable[: min(count, campaign.size - 1)]
    add_questions(campaign, [_question(item, _truth(item, outlines)) for item in chosen], role)
    return len(chosen)


def promote(item: Item, role: str) -> None:
    if item.state != Item.State.ACCEPTED:
        raise Refusal("Accept this outline first.")
    make_question(item, _truth(item, _outlines([item])), role)


def disown(campaign: Campaign, outlines: Iterable[Outline]) -> int:
    """These are right answers no more, in any of the project's campaigns. Returns how many questions that withdraws."""
    if not (wrong := list(outlines)):
        return 0
    withdrawn = 0
    for each in campaign.project.campaigns.filter(kind=campaign.kind).order_by("pk"):
        for question in questions_of(each):
            asked, box = _glyphs(question), Box(*question.data["box"])
            near = {*asked, *(pk for target in question.data["targets"] for pk in target["namesakes"])}
            glyph_of = {to_wkt(clip(o.region, box)): o.glyph_id for o in wrong if o.glyph_id in near}
            if any(glyph_of.get(right["outline"]) in asked for right in question.truth):
                withdraw_question(question)
                withdrawn += 1
            elif (kept := [right for right in question.truth if right["outline"] not in glyph_of]) != question.truth:
                edit_question(question, kept)  # it was only a namesake's
    return withdrawn


def make_question(item: Item, truth: list[Json], role: str) -> None:
    if role == Item.Role.HIDDEN and not _variant_glyphs(item.campaign).isdisjoint(_glyphs(item)):
        raise Refusal("This glyph is on show as a variant, so its outline is no secret. Choose another.")
    add_questions(item.campaign, [_question(item, truth)], role)


@transaction.atomic
def draw_question(item: Item, truth: list[Json], role: str, user: User) -> None:
    """The crowd will not be asked for this glyph, so the drawing becomes its outline unless it has one."""
    make_question(item, truth, role)
    for right in truth:
        outlines = Outline.objects.filter(glyph=(glyph := _glyphs(item)[right["target"]]), current=True)
        if not outlines.exclude(shape=Outline.Shape.BOX).exists():
            outline_glyph(Glyph(pk=glyph), shapely.from_wkt(right["outline"]), user)


def right_answers(outlines: list[str | None]) -> list[Json]:
    return [
        {"target": index, "outline": wkt, "shape": Outline.Shape.POLYGON} for index, wkt in enumerate(outlines) if wkt
    ]


def change_right_answers(question: Item, truth: list[Json]) -> None:
    _require_every_target(question, truth)
    edit_question(question, truth)


def _question(item: Item, truth: list[Json]) -> Item:
    _require_every_target(item, truth)
    return Item(subject=item.subject, data=item.data, truth=truth)


def _require_every_target(item: Item, truth: list[Json]) -> None:
    if {right["target"] for right in truth} != set(range(len(item.data["targets"]))):
        raise Refusal("A test question needs a right answer for each sign that it asks for.")


def _glyphs(item: Item) -> list[int]:
    return [target["glyph"] for target in item.data["targets"]]


def _variant_glyphs(campaign: Campaign) -> set[int | None]:
    return set(Variant.objects.filter(sign__catalog__project=campaign.project).values_list("glyph", flat=True))


def _outlines(items: list[Item]) -> dict[int, Outline]:
    glyphs = {pk for item in items for target in item.data["targets"] for pk in (target["glyph"], *target["namesakes"])}
    return {outline.glyph_id: outline for outline in Outline.objects.filter(current=True, glyph__in=glyphs)}


def _truth(item: Item, outlines: dict[int, Outline]) -> list[Json]:
    """Another glyph of the same sign in the block is a right answer too."""
    box = Box(*item.data["box"])
    return [
        {"target": index, "outline": to_wkt(region), "shape": outlines[pk].shape}
        for index, target in enumerate(item.data["targets"])
        for pk in (target["glyph"], *target["namesakes"])
        if pk in outlines and shapely.area(region := clip(outlines[pk].region, box))
    ]
