"""Running text on a page: regions, their lines in reading order, and what they say."""

from typing import Any, TypeVar

import shapely
from django.db import transaction
from django.db.models import QuerySet
from shapely import affinity

from annotation.formats import records
from annotation.geometry import Box, Region, box_round, clip, to_wkt
from annotation.models import Glyph, Page, TextLine, TextRegion
from glyphlab.errors import Refusal
from glyphlab.models import Project

MAX_LINE, MAX_REGION = 2000, 50_000  # characters
Text = TypeVar("Text", TextLine, TextRegion)


def lines_of(project: Project) -> QuerySet[TextLine]:
    """In reading order."""
    lines = TextLine.objects.filter(region__page__project=project)
    return lines.order_by("region__page_id", "region__order", "region_id", "order", "pk")


def is_about_glyphs(project: Project) -> bool:
    """False for a project that has running text and no glyphs, whose home leaves out the stages for glyphs."""
    regions, glyphs = (model.objects.filter(page__project=project) for model in (TextRegion, Glyph))
    return not regions.exists() or glyphs.exists() or project.campaigns.exists()


def correct_line(line: TextLine, text: str) -> None:
    line.text = _within(records.one_line(text), MAX_LINE)
    line.save(update_fields=["text"])


def describe_region(region: TextRegion, kind: str, text: str) -> None:
    """`text` is for a region that is transcribed as a whole, with a line break after each line."""
    region.kind, region.text = records.one_line(kind)[:200], _within(records.text(text), MAX_REGION)
    region.save(update_fields=["kind", "text"])


def _within(text: str, longest: int) -> str:
    if len(text) > longest:
        raise Refusal(f"That text has {len(text):,} characters. It may have {longest:,}.")
    return text


def shape_of(drawn: TextLine | TextRegion) -> Region:
    return shapely.from_wkt(drawn.geometry)


@transaction.atomic
def draw_region(page: Page, shape: Region) -> TextRegion:
    """It comes last in reading order, and takes over the lines that lie in it, which is how columns are parted."""
    region = page.text_regions.create(order=0, geometry=to_wkt(shape))
    move(region)
    for line in lines_of(page.project).filter(region__page=page).select_related("region"):
        if shape_of(line).intersection(shape).area > 0.8 * shape_of(line).area:
            move_line(line, region)
    return region


@transaction.atomic
def draw_line(page: Page, shape: Region, region: TextRegion | None = None) -> TextLine:
    """A level line goes between those above and below it. An upright one comes last, as columns run either way."""
    region = region or _region_for(page, shape)
    if not region:
        region = page.text_regions.create(order=0, geometry=to_wkt(shape.envelope))
        move(region)
    left, top, right, bottom = shape.bounds
    level = right - left > bottom - top
    others = enumerate(region.lines.all(), start=1)
    place = next((n for n, other in others if level and shape_of(other).centroid.y > bottom), None)
    line = region.lines.create(order=0, geometry=to_wkt(shape))
    move(line, place)
    _grow(region, shape)
    return line


def _region_for(page: Page, shape: Region) -> TextRegion | None:
    """The smallest that holds the line's middle, or else one that the line continues."""
    regions = sorted(page.text_regions.all(), key=lambda region: shape_of(region).area)
    left, top, right, bottom = shape.bounds
    reach, middle = 2 * min(right - left, bottom - top), shape.centroid
    x, y = (0, reach) if right - left > bottom - top else (reach, 0)
    across = shapely.LineString([(middle.x - x, middle.y - y), (middle.x + x, middle.y + y)])
    return next(
        (region for probe in (middle, across) for region in regions if shape_of(region).intersects(probe)), None
    )


def _grow(region: TextRegion, line: Region) -> None:
    if not (shape := shape_of(region)).covers(line):
        both = shapely.union(shape, line)
        region.geometry = to_wkt(both.envelope if shape.equals(shape.envelope) else both.convex_hull)
        region.save(update_fields=["geometry"])


@transaction.atomic
def reshape(drawn: TextLine | TextRegion, shape: Region | Box) -> None:
    """Given a box, its outline and baseline are moved and stretched to fill that."""
    page = drawn.region.page if isinstance(drawn, TextLine) else drawn.page
    if isinstance(shape, Box):
        old, new = box_round(shape_of(drawn), page.box), shape
        x, y = new.width / old.width, new.height / old.height
        matrix = (x, 0, 0, y, new.left - old.left * x, new.top - old.top * y)
        # To a hundredth of a pixel, or the box round it would grow by a rounding error.
        shape = clip(shapely.set_precision(affinity.affine_transform(shape_of(drawn), matrix), 0.01), page.box)
        if isinstance(drawn, TextLine) and drawn.baseline:
            drawn.baseline = affinity.affine_transform(shapely.from_wkt(drawn.baseline), matrix).wkt
    if not shape.area:
        raise Refusal("That would leave it no area.")
    drawn.geometry = to_wkt(shape)
    drawn.save()
    if isinstance(drawn, TextLine):
        _grow(drawn.region, shape)


@transaction.atomic
def move(drawn: TextLine | TextRegion, place: int | None = None) -> None:
    """To a place in reading order, counted from 1, among its region's lines or its page's regions. Or else last."""
    fellows: Any = drawn.region.lines if isinstance(drawn, TextLine) else drawn.page.text_regions
    ordered = list(fellows.exclude(pk=drawn.pk).order_by("order", "pk"))
    ordered.insert(len(ordered) if place is None else max(place - 1, 0), drawn)
    _renumber(ordered)


def _renumber(ordered: list[Text]) -> None:
    changed = [(order, each) for order, each in enumerate(ordered, start=1) if each.order != order]
    for order, each in changed:
        each.order = order
    if changed:
        type(ordered[0]).objects.bulk_update([each for _, each in changed], ["order"], 200)


@transaction.atomic
def move_line(line: TextLine, region: TextRegion, place: int | None = None) -> None:
    """Into another region of its page. The one that it leaves goes if nothing is left in it."""
    if region.page_id != line.region.page_id:
        raise Refusal("That region is on another page.")
    former, line.region = line.region, region
    line.save(update_fields=["region"])
    move(line, place)
    _grow(region, shape_of(line))
    _renumber(list(former.lines.all()))
    if not (former.text or former.lines.exists()):
        delete_text(former)


@transaction.atomic
def delete_text(drawn: TextLine | TextRegion) -> None:
    """A region takes its lines along."""
    fellows: Any = drawn.region.lines if isinstance(drawn, TextLine) else drawn.page.text_regions
    drawn.delete()
    _renumber(list(fellows.all()))
