"""The slow half of an import: admitting and storing images, and fitting what was drawn on them."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import shapely
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from annotation import tiles
from annotation.formats.fitting import Move, fitting
from annotation.formats.ink_masks import admit_mask, ink_in
from annotation.formats.records import CITATION, Collection, GlyphRecord, PageRecord, TextRecord, text
from annotation.formats.sources import Source
from annotation.geometry import Box, Region, box_round, clip, repair, to_wkt
from annotation.images import Admitted, frames, to_jpeg, to_png
from annotation.importing.overlaps import TextPlaces
from annotation.importing.returning import ConvertedPages, PresentGlyphs
from annotation.models import Glyph, Page, TextRegion
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.models import Project

THUMBNAIL = 400
MAX_CODE = 200
CANVAS_KEY = itemgetter("manifest", "id")  # manifests that were made from one template share their canvases' ids
Measured = tuple[float, bytes | None, str | None]  # an outline's area, WKB and WKT


class NewGlyph(NamedTuple):
    page: Page
    fingerprint: str
    outline: str  # WKT, or empty
    record: GlyphRecord


def _fingerprint(page: Page, words: str, shape: bytes) -> str:
    return hashlib.blake2b((page.digest + words).encode() + shape, digest_size=16).hexdigest()


@lru_cache(10_000)
def _whole_image(box: Box) -> Measured:
    return (region := box.region).area, region.wkb, to_wkt(region)


def _fitted(glyphs: list[GlyphRecord], page: Box, fit: Callable[[Region], Region], moved: bool) -> list[Measured]:
    """A page's at a time, since shapely is many times quicker on arrays."""
    regions = np.array([g.region if g.region is not None or not g.shape else page.region for g in glyphs], object)
    bounds = shapely.bounds(regions).reshape(-1, 4)
    if len(bounds) and bounds.max() <= 1 and not moved and (shapely.area(regions) < 1).all():
        raise Refusal(
            "its glyphs are left out, as they all lie in one pixel. Give coordinates in pixels, not as shares"
        )
    astray = (bounds[:, :2] < 0).any(axis=1) | (bounds[:, 2:] > (page.width, page.height)).any(axis=1)
    for index in np.flatnonzero((astray | moved) & shapely.is_geometry(regions)):
        regions[index] = fit(regions[index])
    return list(zip(shapely.area(regions), shapely.to_wkb(regions), shapely.to_wkt(regions, -1), strict=True))


@dataclass
class Intake:
    """Stores the images and collects unsaved rows, so that the transaction can be short."""

    project: Project
    source: Source
    collection: Collection
    citation: dict[str, str]
    writes: bool
    seen: dict[str, str] = field(default_factory=dict)  # file names by digest
    stored: list[str] = field(default_factory=list)
    new_pages: list[Page] = field(default_factory=list)
    filled_in: dict[int, Page] = field(default_factory=dict)  # pages that were there, and now have more facts
    blocks: dict[tuple[str, Box], str] = field(default_factory=dict)  # positions by page's digest and box
    new_glyphs: list[NewGlyph] = field(default_factory=list)
    new_texts: list[tuple[Page, str, TextRecord]] = field(default_factory=list)
    repeated_glyphs: int = 0
    masks: int = 0

    def __post_init__(self) -> None:
        self.pages = {page.digest: page for page in self.project.pages.all()}
        self.canvases = {CANVAS_KEY(page.canvas): page for page in self.pages.values() if page.canvas}
        self.converted = ConvertedPages(self.pages.values())
        self.text_places = TextPlaces(self.project)
        self.fingerprints = {
            fingerprint
            for model in (Glyph, TextRegion)
            for fingerprint in model.objects.filter(page__project=self.project).values_list("fingerprint", flat=True)
        }

    def take(self, record: PageRecord) -> None:
        if record.canvas and (known := self.canvases.get(CANVAS_KEY(record.canvas))):  # spare the library's server
            self.seen[known.digest] = record.file
            return
        data = self._fetch(record) if record.addresses else self.source.read(record.file)
        digest, pictures = self.converted.digest_of(record.file, data), frames(data)
        if self.seen.get(digest, record.file) != record.file:
            self.collection.problems.append(
                f"{record.file}: the same image as {self.seen[digest]}, so it is kept once."
            )
        if len(pictures) > 1 and (record.glyphs or record.texts):
            self.collection.notes.append(f"{record.file} has several pages. What was drawn on it goes on the first.")
        original: list[str] = []  # stored once for all its pages
        for number, picture in enumerate(pictures, start=1):
            name = f"{record.file}, page {number}" if len(pictures) > 1 else record.file
            key = hashlib.sha256(f"{digest} {number}".encode()).hexdigest() if number > 1 else digest
            its_record = record if number == 1 else PageRecord(name, record.split, citation=record.citation)
            try:
                self._take_page(its_record, name, key, picture, data, original)
                self.seen.setdefault(key, record.file)
            except Refusal as refusal:
                self.collection.fault(name, refusal)

    def _fetch(self, record: PageRecord) -> bytes:
        from annotation.fetching import MAX_IMAGE_BYTES, fetch

        for address in record.addresses[:-1]:
            with suppress(Refusal):
                data = fetch(address, MAX_IMAGE_BYTES, settings.IIIF_PRIVATE_HOSTS)
                if not data[:1024].lstrip().startswith((b"<", b"{")):  # some servers refuse with a page and status 200
                    return data
        return fetch(record.addresses[-1], MAX_IMAGE_BYTES, settings.IIIF_PRIVATE_HOSTS)

    def _take_page(
        self, record: PageRecord, name: str, key: str, picture: Callable[[], Admitted], data: bytes, original: list[str]
    ) -> None:
        page, orientation = self.pages.get(key), 1
        if not page or record.size not in (None, (page.width, page.height)):
            admitted = picture()
            orientation = admitted.orientation
            if not page:
                original[:] = original or [self._store(admitted.suffix, data)]
                page = self.pages[key] = self._new_page(record, name, key, admitted, original[0])
        for fact, value in (self.citation | record.citation).items():
            self._fill_in(page, fact, value[: CITATION[fact]])
        with self.collection.attempt(name):
            if record.ink and not page.ink:
                self._take_ink(page, record.ink)
            if record.glyphs or record.texts or record.blocks:
                self._take_drawn(page, record, fitting(record.size, page.box[2:], orientation, record.elastic))

    def _store(self, suffix: str, content: bytes) -> str:
        if not self.writes:
            return ""
        self.stored.append(files.store(self.project.pk, "pages", suffix, content))
        return self.stored[-1]

    def _new_page(self, record: PageRecord, name: str, digest: str, admitted: Admitted, original: str) -> Page:
        image = admitted.image
        page = Page(project_id=self.project.pk, name=text(name), digest=digest, split=record.split, original=original)
        (page.width, page.height), page.canvas = image.size, record.canvas
        if self.writes:
            page.image = original if admitted.as_it_came else self._store(".png", to_png(image))
            small = max(image.size) <= THUMBNAIL
            page.thumbnail = page.image if small else self._store(".jpg", to_jpeg(image, THUMBNAIL))
            if page.width * page.height >= tiles.STORED_FROM_PIXELS:
                page.tiles = f"{self.project.pk}/tiles/{uuid4().hex}"
                for tile, content in tiles.pyramid(image):
                    self.stored.append(default_storage.save(f"{page.tiles}/{tile}", ContentFile(content)))
        self.new_pages.append(page)
        return page

    def _fill_in(self, page: Page, fact: str, value: str) -> None:
        if value and not getattr(page, fact):
            setattr(page, fact, value)
            if page.pk:
                self.filled_in[page.pk] = page

    def _take_ink(self, page: Page, name: str) -> None:
        image = admit_mask(self.source.read(name))
        if image.size != (page.width, page.height):
            raise Refusal(f"its mask {name} is left out, as it has another size: {image.width} × {image.height}")
        if not (ink := ink_in(image)).any():
            self.collection.notes.append(f"{name} shows no ink.")
        self._fill_in(page, "ink", self._store(".png", to_png(Image.fromarray(~ink))))
        self.masks += 1

    def _take_drawn(self, page: Page, record: PageRecord, move: Move | None) -> None:
        if move and not record.elastic:
            self.collection.notes.append(f"{record.file}: its outlines were scaled or turned to fit the image.")
        whole = page.box

        def fit(region: Region) -> Region:
            return clip(repair(move(region)) if move else region, whole) if not region.is_empty else region

        boxes = {}
        for box in dict.fromkeys([*record.blocks, *(glyph.block for glyph in record.glyphs if glyph.block)]):
            if (inside := fit(box.region)).area:
                boxes[box] = box_round(inside, whole)
        for box in boxes:
            self.blocks[page.digest, boxes[box]] = record.blocks.get(box, "")[:50]
        for glyph in record.glyphs:
            glyph.block = boxes.get(glyph.block) if glyph.block else None
            glyph.parts = glyph.parts and fit(glyph.parts)
        self._take_glyphs(page, record, fit, bool(move))
        if record.texts:
            self._take_texts(page, record, fit, move)

    def _take_texts(self, page: Page, record: PageRecord, fit: Callable[[Region], Region], move: Move | None) -> None:
        taken, covered = [], 0
        for drawn in record.texts:
            lines = [
                replace(line, region=fit(line.region), baseline=move(line.baseline) if move else line.baseline)
                for line in drawn.lines
            ]
            fitted = replace(drawn, region=fit(drawn.region), lines=[line for line in lines if line.region.area])
            areas = [(fitted.name, fitted.region.area), *((line.name, line.region.area) for line in lines)]
            for lost in (name for name, area in areas if not area):
                self.collection.problems.append(f"{record.file}: {lost} has no area inside the image.")
            words = "\n".join([fitted.text, *(line.text + line.region.wkb_hex for line in fitted.lines)])
            if fitted.region.area and self._is_new(fingerprint := _fingerprint(page, words, fitted.region.wkb)):
                free = self.text_places.free_part(page, fitted)
                covered += (len(fitted.lines) or 1) - (0 if free is None else len(free.lines) or 1)
                if free:
                    taken.append(free)
                    self.new_texts.append((page, fingerprint, free))
        self.text_places.add(page, taken)
        if covered:
            self.collection.problems.append(
                f"{record.file}: left out {covered:,} lines or regions that lie on text which the page has already. "
                "To replace that, remove its regions first."
            )

    def _take_glyphs(self, page: Page, record: PageRecord, fit: Callable[[Region], Region], moved: bool) -> None:
        glyphs, record.glyphs = record.glyphs, []
        if not moved and all(glyph.region is None and glyph.shape for glyph in glyphs):  # as in class folders
            shapes = [_whole_image(page.box)] * len(glyphs)
        else:
            shapes = _fitted(glyphs, page.box, fit, moved)
        first_catalogs: dict[tuple[str, bytes], str] = {}
        present = PresentGlyphs(page)
        for glyph, (area, wkb, wkt) in zip(glyphs, shapes, strict=True):
            glyph.region = None
            place = wkb or f"{glyph.block} {glyph.reading_order}".encode()
            if first_catalogs.setdefault((glyph.sign, place), glyph.catalog) != glyph.catalog:
                place += f" in {glyph.catalog}".encode()  # two catalogs may give one glyph the same code
            if glyph.shape and not area:
                self.collection.problems.append(f"{record.file}: a glyph of {glyph.sign} has no area inside the image.")
            elif not 0 < len(glyph.sign) <= MAX_CODE:
                self.collection.problems.append(f"{record.file}: a sign's code must be 1 to {MAX_CODE} characters.")
            elif self._is_new(fingerprint := _fingerprint(page, glyph.sign, place)) and not present.hold(glyph, wkb):
                self.new_glyphs.append(NewGlyph(page, fingerprint, wkt or "", glyph))
            else:
                self.repeated_glyphs += 1

    def _is_new(self, fingerprint: str) -> bool:
        new = fingerprint not in self.fingerprints
        self.fingerprints.add(fingerprint)
        return new
