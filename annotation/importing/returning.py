"""Knowing a project's own pages and glyphs when they come back from an export, perhaps by way of another tool."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import shapely

from annotation.formats.exports import Names, without_image_suffix
from annotation.formats.records import GlyphRecord
from annotation.geometry import Region, overlap
from annotation.models import Outline, Page
from glyphlab import files

SAME_OUTLINE = 0.999  # IoU. Formats round a little, and cut their way in to holes


def _exported_name(name: str) -> str:
    return Names().new(re.sub(r"~\d+$", "", without_image_suffix(name))).casefold()


class ConvertedPages:
    """A page is known by its original's digest, but leaves as the PNG that was made from that."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._pages = [page for page in pages if page.image != page.original]
        self._digests: dict[str, str] = {}

    @cached_property
    def _unread(self) -> dict[str, list[Page]]:
        by_name = defaultdict(list)
        for page in self._pages:
            by_name[_exported_name(page.name)].append(page)
        return by_name

    def digest_of(self, name: str, data: bytes) -> str:
        if self._pages and name.lower().endswith(".png"):
            for page in self._unread.pop(_exported_name(name), ()):
                self._digests[hashlib.sha256(files.read(page.image)).hexdigest()] = page.digest
        digest = hashlib.sha256(data).hexdigest()
        return self._digests.get(digest, digest)


class PresentGlyphs:
    """A page's glyphs as they are now. Fingerprints know only those that were imported, and as they came."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def hold(self, glyph: GlyphRecord, wkb: bytes | None) -> bool:
        if not self._page.pk:
            return False
        if wkb is None:
            return (glyph.sign, glyph.reading_order, *(glyph.block or ())) in self._transcribed
        region = shapely.from_wkb(wkb)
        return any(
            overlap(region, own).iou >= SAME_OUTLINE for own in self._outlined.get(_place(glyph.sign, region), ())
        )

    @cached_property
    def _transcribed(self) -> set[tuple[object, ...]]:
        sides = (f"block__{side}" for side in self._page.box._fields)
        return set(self._page.glyphs.values_list("sign__code", "reading_order", *sides))

    @cached_property
    def _outlined(self) -> dict[tuple[object, ...], list[Region]]:
        outlines, by_place = Outline.objects.filter(glyph__page=self._page, current=True), defaultdict(list)
        for code, geometry in outlines.values_list("glyph__sign__code", "geometry"):
            region = shapely.from_wkt(geometry)
            by_place[_place(code, region)].append(region)
        return by_place


def _place(code: str, region: Region) -> tuple[object, ...]:
    return code, *(round(side, 2) for side in region.bounds)
