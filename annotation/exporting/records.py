"""A project's rows as neutral records, a few pages at a time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
import shapely
from django.db.models import FilteredRelation, Q

from annotation.formats.exports import Names, without_image_suffix
from annotation.formats.records import CITATION, GlyphRecord, LineRecord, PageRecord, SignRecord, TextRecord
from annotation.geometry import Box
from annotation.models import Block, Glyph, Outline, Sign, TextRegion
from crowd.models import Judgment
from glyphlab.models import Project

PAGES_AT_ONCE, GLYPHS_AT_ONCE = 200, 2000
SOURCES = dict(Outline.Source.choices)


def sign_records(project: Project) -> dict[int, SignRecord]:
    """The first catalog goes unnamed, so that its signs join the first catalog of whichever project takes them."""
    first = project.catalogs.order_by("pk").first()
    signs = Sign.objects.filter(catalog__project=project).select_related("catalog").order_by("catalog", "code")
    return {
        sign.pk: SignRecord(
            sign.code, "" if sign.catalog == first else sign.catalog.name, sign.name, sign.diagnostic_parts
        )
        for sign in signs
    }


def page_records(project: Project, signs: dict[int, SignRecord]) -> Iterator[PageRecord]:
    names = Names()
    facts = ("pk", "name", "image", "split", "width", "height", "ink", "canvas", *CITATION)
    rows = project.pages.order_by("pk").values_list(*facts, named=True).iterator()
    while batch := list(islice(rows, PAGES_AT_ONCE)):
        pages = {
            page.pk: PageRecord(
                f"{names.new(without_image_suffix(page.name))}.{page.image.rpartition('.')[2]}",
                page.split,
                (page.width, page.height),
                citation={key: value for key in CITATION if (value := getattr(page, key))},
                ink=page.ink,
                canvas=page.canvas,
                stored=page.image,
            )
            for page in batch
        }
        blocks, these = {}, Q(page__in=project.pages.filter(pk__range=(batch[0].pk, batch[-1].pk)))
        for block in Block.objects.filter(these).order_by("pk"):
            blocks[block.pk], pages[block.page_id].blocks[block.box] = block.box, block.position
        _add_texts(pages, these)
        for pk, glyph in _glyphs(these, signs, blocks):
            while (first := next(iter(pages))) != pk:  # hand each page on once it is whole, to hold few glyphs
                yield pages.pop(first)
            pages[pk].glyphs.append(glyph)
        yield from pages.values()


def _makers(items: set[int]) -> dict[int, str]:
    """By item, the pseudonyms of the participants whose judgments count."""
    counted = Judgment.objects.filter(item__in=items, standing=Judgment.Standing.COUNTED)
    people = defaultdict(list)
    for _, item, pseudonym in sorted(counted.values_list("pk", "item", "participant__pseudonym")):
        people[item].append(pseudonym)
    return {item: " ".join(pseudonyms) for item, pseudonyms in people.items()}


def _glyphs(of_pages: Q, signs: dict[int, SignRecord], blocks: dict[int, Box]) -> Iterator[tuple[int, GlyphRecord]]:
    glyphs = Glyph.objects.filter(of_pages).annotate(
        now=FilteredRelation("outlines", condition=Q(outlines__current=True))
    )
    own = ("pk", "page", "block", "sign", "parts", "reading_order", "quality", "phonetic", "uncertain", "alternative")
    outline = ("geometry", "shape", "source", "maker", "certainty", "item", "created_by__username")
    values = glyphs.order_by("page", "pk").values_list(*own, "infix", *(f"now__{name}" for name in outline), named=True)
    rows = values.iterator()
    while batch := list(islice(rows, GLYPHS_AT_ONCE)):
        makers = _makers({row.now__item for row in batch} - {None})
        regions, marked = shapely.from_wkt(
            np.array([(row.now__geometry, row.parts or None) for row in batch], object).T
        )
        for row, region, parts in zip(batch, regions, marked, strict=True):
            source, sign = row.now__source or "", signs[row.sign]
            who = row.now__created_by__username if source == Outline.Source.RESEARCHER else makers.get(row.now__item)
            yield (
                row.page,
                GlyphRecord(
                    sign.code,
                    region,
                    row.now__shape or "",
                    blocks.get(row.block),
                    row.reading_order,
                    row.quality,
                    parts,
                    sign.catalog,
                    row.phonetic,
                    row.uncertain,
                    row.alternative,
                    row.infix,
                    source,
                    row.now__maker or (f"{SOURCES[source]}: {who}" if who else str(SOURCES.get(source, ""))),
                    row.now__certainty,
                    row.pk,
                ),
            )


def _add_texts(pages: dict[int, PageRecord], of_pages: Q) -> None:
    for region in TextRegion.objects.filter(of_pages).prefetch_related("lines"):
        lines = [
            LineRecord(line.name, shapely.from_wkt(line.geometry), line.text, shapely.from_wkt(line.baseline or None))
            for line in region.lines.all()
        ]
        record = TextRecord(region.name, shapely.from_wkt(region.geometry), region.kind, region.text, lines)
        pages[region.page_id].texts.append(record)
