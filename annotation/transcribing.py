"""A block's transcription: its signs in reading order, typed or from a spreadsheet.

Codes are separated by spaces. `T1?` is uncertain, `T1/T2` has an alternative, and a code with a space goes in quotes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from annotation.catalogs import checked_code
from annotation.deleting import delete_glyphs
from annotation.formats.records import text
from annotation.formats.sources import stem
from annotation.geometry import Box
from annotation.models import Block, Catalog, Glyph, Page
from annotation.relabelling import relabel
from glyphlab.errors import Refusal
from glyphlab.models import User
from glyphlab.tables import parse_table

MAX_SIGNS = 200
TOKEN = re.compile(r'"((?:[^"]|"")+)"(\??)(?:/(\S+))?|(\S+)')


@dataclass(frozen=True)
class Reading:
    code: str
    uncertain: bool = False
    alternative: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # further fields of the glyph


def parse_transcription(words: str, catalog: Catalog) -> list[Reading]:
    tokens = TOKEN.findall(text(words))
    if len(tokens) > MAX_SIGNS:
        raise Refusal(f"A block holds at most {MAX_SIGNS} signs.")
    known = set(catalog.signs.filter(code__in=[token[3] for token in tokens]).values_list("code", flat=True))
    readings = []
    for quoted, doubt, alternative, plain in tokens:
        if plain and plain not in known and (marked := re.fullmatch(r"([^/]+?)(\??)(?:/(.+))?", plain)):
            plain, doubt, alternative = marked.groups("")
        readings.append(Reading(checked_code(plain or quoted.replace('""', '"')), bool(doubt), alternative[:200]))
    return readings


def transcription_of(glyphs: Iterable[Glyph]) -> str:
    words = []
    for glyph in sorted(glyphs, key=lambda glyph: (glyph.reading_order or MAX_SIGNS, glyph.pk)):
        alternative = f"/{_joined(glyph.alternative)}" if glyph.alternative else ""
        words.append(quoted(glyph.sign.code) + "?" * glyph.uncertain + alternative)
    return " ".join(words)


def quoted(code: str) -> str:
    return '"{}"'.format(code.replace('"', '""')) if re.search(r'[\s"?/]', code) else code


def _joined(alternative: str) -> str:
    return "_".join(alternative.split())


@transaction.atomic
def transcribe(block: Block, readings: Sequence[Reading], catalog: Catalog, user: User | None) -> None:
    """A glyph that is still there keeps its outline and its link, and so does one whose sign was corrected."""
    spare = list(
        block.glyphs.filter(sign__catalog=catalog).select_related("sign", "page").order_by("reading_order", "pk")
    )
    places = {glyph.pk: place for place, glyph in enumerate(spare)}
    kept: dict[int, Glyph] = {}
    for fits in (
        lambda place, glyph: glyph.sign.code == readings[place].code and places[glyph.pk] == place,
        lambda place, glyph: glyph.sign.code == readings[place].code,
        lambda place, glyph: places[glyph.pk] == place,
    ):
        for place in range(len(readings)):
            if place not in kept and (match := next((glyph for glyph in spare if fits(place, glyph)), None)):
                kept[place] = spare.pop(spare.index(match))
    dropped = block.glyphs.filter(pk__in=[glyph.pk for glyph in spare])
    delete_glyphs(block.page, dropped.filter(outlines=None))
    dropped.update(block=None, reading_order=None)  # an outline is too much work to lose to a slip in typing
    for place, reading in enumerate(readings):
        sign, _ = catalog.signs.get_or_create(code=reading.code)
        glyph = kept.get(place) or Glyph(page=block.page, block=block, sign=sign)
        if glyph.sign != sign:
            relabel(glyph, sign, user)
        if _joined(glyph.alternative) != reading.alternative:
            glyph.alternative = reading.alternative
        for name, value in {"reading_order": place + 1, "uncertain": reading.uncertain, **reading.facts}.items():
            setattr(glyph, name, value)
        glyph.save()


@transaction.atomic
def import_transcriptions(catalog: Catalog, name: str, data: bytes, user: User | None) -> dict[str, int]:
    """All of the table or none of it. The rows of one block follow each other in reading order."""
    pages = defaultdict(set)
    for page in catalog.project.pages.all():
        for key in (page.name, page.name.rpartition("/")[2], stem(page.name), page.folio):
            pages[key.casefold()].add(page)
    blocks: dict[Block, list[Reading]] = defaultdict(list)
    for number, row in parse_table(name, data, ("page", "block", "signs")):
        try:
            found = pages[row["page"].casefold()] if row["page"] else set()
            if len(found) != 1:
                raise Refusal(f"{'Several pages are' if found else 'No page is'} named “{row['page']}”.")
            blocks[_block(next(iter(found)), row)] += _readings(row, catalog)
        except Refusal as refusal:
            raise Refusal(f"{name}, row {number}: {refusal} Nothing was changed.") from None
    before = catalog.signs.count()
    for block, readings in blocks.items():
        if readings:  # a row that is not filled in yet must not wipe what was typed in the editor
            transcribe(block, readings, catalog, user)
    return {"blocks": len(blocks), "glyphs": sum(map(len, blocks.values())), "signs": catalog.signs.count() - before}


def _block(page: Page, row: dict[str, str]) -> Block:
    named = list(page.blocks.filter(position=row["block"])) or list(page.blocks.filter(position__iexact=row["block"]))
    if len(named) > 1 or not 0 < len(row["block"]) <= 50:
        raise Refusal(f"“{row['block']}” does not name one block of {page.name}.")
    if named:
        return named[0]
    if not all(row.get(side) for side in Box._fields):
        raise Refusal(
            f"{page.name} has no block {row['block']}. Cut it first, or give its left, top, width and height."
        )
    box = Box(*(_number(row, side, max(page.box)) or 0 for side in Box._fields))
    if not box.width * box.height or not page.box.region.covers(box.region):
        raise Refusal("The block does not lie inside its page.")
    return page.blocks.create(position=row["block"], **box._asdict())


def _number(row: dict[str, str], column: str, highest: int) -> int | None:
    if not (cell := row.get(column)):
        return None
    # Never three decimals, since 1.000 may be a thousand.
    written = re.fullmatch(r"[0-9]{1,7}([.,]0{1,2})?|[0-9]([.,][0-9]{1,15})?[eE]\+?[0-9]{1,2}", cell)
    if not written or (number := float(cell.replace(",", "."))) > highest or not number.is_integer():
        raise Refusal(f"The {column} “{cell}” is not a whole number from 0 to {highest}.")
    return int(number)


def _readings(row: dict[str, str], catalog: Catalog) -> list[Reading]:
    readings, sounds = parse_transcription(row["signs"], catalog), row.get("phonetic", "")
    values = [sounds] if len(readings) == 1 else re.split(r"[\s-]+", sounds)
    if sounds and len(values) != len(readings):
        raise Refusal(f"There are {len(readings)} signs, but {len(values)} phonetic values.")
    for place, reading in enumerate(readings):
        reading.facts.update({"phonetic": values[place][:200]} if sounds else {})
        reading.facts.update({"quality": _number(row, "quality", 4)} if row.get("quality") else {})
    return readings
