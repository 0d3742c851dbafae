"""Bringing a collection into a project: all that can be read, in one transaction, and nothing twice."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from annotation.formats.fitting import fitting
from annotation.formats.reading import read_collection
from annotation.formats.records import Collection, GlyphRecord, PageRecord
from annotation.formats.sources import Source, open_file, open_path
from annotation.geometry import Box, clip, repair, to_wkt
from annotation.images import Admitted, admit, to_jpeg, to_png
from annotation.models import Block, Catalog, Glyph, Outline, Page, Sign
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.models import Project
from glyphlab.progress import Progress, part, tracked

THUMBNAIL = 400
MAX_CODE = 200
BATCH = 2000


def import_path(progress: Progress, project: int, path: str) -> dict[str, Any]:
    with open_path(Path(path)) as source:
        return import_collection(Project.objects.get(pk=project), source, read_collection(source), progress)


def import_upload(progress: Progress, project: int, upload: str, name: str) -> dict[str, Any]:
    try:
        with default_storage.open(upload) as file, open_file(file, name) as source:
            return import_collection(Project.objects.get(pk=project), source, read_collection(source), progress)
    finally:
        default_storage.delete(upload)


def import_collection(project: Project, source: Source, collection: Collection, progress: Progress) -> dict[str, Any]:
    """Returns how much was added, and names each thing that was not."""
    intake = _Intake(project, source, collection)
    try:
        for record in tracked(collection.pages, part(progress, 0, 0.85), "Reading images"):
            try:
                intake.take(record)
            except Refusal as refusal:
                collection.problems.append(f"{record.file}: {refusal}.")
        if not intake.seen:
            causes = " ".join(collection.problems[:3]) or "It holds no images."
            raise Refusal(f"Nothing could be imported. {causes}")
        progress(0.85, "Saving")
        new_signs = _save(project, intake)
    except BaseException:
        for name in intake.stored:
            default_storage.delete(name)
        raise
    return {
        "format": collection.format,
        "pages": len(intake.new_pages),
        "signs": new_signs,
        "glyphs": len(intake.new_glyphs),
        "already_there": intake.repeated_glyphs,
        "problems": collection.problems,
        "notes": collection.notes,
    }


@dataclass
class _Intake:
    """Stores the images and collects unsaved rows, so that the transaction can be short."""

    project: Project
    source: Source
    collection: Collection
    seen: dict[str, str] = field(default_factory=dict)  # file names by digest
    stored: list[str] = field(default_factory=list)
    new_pages: list[Page] = field(default_factory=list)
    new_glyphs: list[tuple[Page, str, GlyphRecord]] = field(default_factory=list)
    repeated_glyphs: int = 0

    def __post_init__(self) -> None:
        self.pages = {page.digest: page for page in self.project.pages.all()}
        self.fingerprints = set(Glyph.objects.filter(page__project=self.project).values_list("fingerprint", flat=True))

    def take(self, record: PageRecord) -> None:
        data = self.source.read(record.file)
        digest = hashlib.sha256(data).hexdigest()
        page, orientation = self.pages.get(digest), 1
        if not page or record.size not in (None, (page.width, page.height)):
            admitted = admit(data)
            page, orientation = page or self._new_page(record, data, digest, admitted), admitted.orientation
        if self.seen.setdefault(digest, record.file) != record.file:
            self.collection.problems.append(
                f"{record.file}: the same image as {self.seen[digest]}, so it is kept once."
            )
        move = fitting(record.size, (page.width, page.height), orientation) if record.glyphs else None
        if move:
            self.collection.notes.append(f"{record.file}: its outlines were scaled or turned to fit the image.")
        for glyph in record.glyphs:
            if glyph.region is None:
                region = page.box.region
            else:
                region = clip(repair(move(glyph.region)) if move else glyph.region, page.box)
            self._take_glyph(record.file, page, replace(glyph, region=region))

    def _take_glyph(self, file: str, page: Page, glyph: GlyphRecord) -> None:
        if not glyph.region or not glyph.region.area:
            self.collection.problems.append(f"{file}: a glyph of {glyph.sign} has no area inside the image.")
        elif not 0 < len(glyph.sign) <= MAX_CODE or "\0" in glyph.sign:
            self.collection.problems.append(f"{file}: a sign's code must be 1 to {MAX_CODE} characters of text.")
        else:
            identity = (page.digest + glyph.sign).encode() + glyph.region.wkb
            fingerprint = hashlib.blake2b(identity, digest_size=16).hexdigest()
            if fingerprint in self.fingerprints:
                self.repeated_glyphs += 1
            else:
                self.fingerprints.add(fingerprint)
                self.new_glyphs.append((page, fingerprint, glyph))

    def _new_page(self, record: PageRecord, data: bytes, digest: str, admitted: Admitted) -> Page:
        def store(suffix: str, content: bytes) -> str:
            self.stored.append(files.store(self.project.pk, "pages", suffix, content))
            return self.stored[-1]

        image = admitted.image
        page = Page(project=self.project, name=record.file, digest=digest, split=record.split)
        page.width, page.height = image.size
        page.original = store(admitted.suffix, data)
        page.image = page.original if admitted.as_it_came else store(".png", to_png(image))
        page.thumbnail = page.image if max(image.size) <= THUMBNAIL else store(".jpg", to_jpeg(image, THUMBNAIL))
        self.pages[digest] = page
        self.new_pages.append(page)
        return page


def main_catalog(project: Project) -> Catalog:
    return project.catalogs.order_by("pk").first() or project.catalogs.create(name="Signs")


def _save(project: Project, intake: _Intake) -> int:
    """Returns the number of new signs."""
    try:
        with transaction.atomic():
            catalog = main_catalog(project)
            signs = {sign.code: sign for sign in catalog.signs.all()}
            new_codes = sorted({record.sign for _, _, record in intake.new_glyphs} - set(signs))
            signs |= {
                sign.code: sign for sign in Sign.objects.bulk_create(Sign(catalog=catalog, code=c) for c in new_codes)
            }
            Page.objects.bulk_create(intake.new_pages, BATCH)
            places = dict.fromkeys((page.pk, record.block) for page, _, record in intake.new_glyphs if record.block)
            blocks: dict[tuple[int, Box | None], Block] = {
                (pk, box): Block(page_id=pk, **box._asdict()) for pk, box in places
            }
            Block.objects.bulk_create(blocks.values(), BATCH)
            for start in range(0, len(intake.new_glyphs), BATCH):
                _save_glyphs(intake.new_glyphs[start : start + BATCH], signs, blocks)
    except IntegrityError as error:
        raise Refusal("Another import added some of the same pages meanwhile. Import this again.") from error
    return len(new_codes)


def _save_glyphs(
    batch: list[tuple[Page, str, GlyphRecord]], signs: dict[str, Sign], blocks: dict[tuple[int, Box | None], Block]
) -> None:
    glyphs = Glyph.objects.bulk_create(
        Glyph(
            page_id=page.pk,
            block=blocks.get((page.pk, record.block)),
            sign_id=signs[record.sign].pk,
            fingerprint=fingerprint,
            reading_order=record.reading_order,
            quality=record.quality,
            parts=to_wkt(record.parts) if record.parts else "",
        )
        for page, fingerprint, record in batch
    )
    Outline.objects.bulk_create(
        Outline(glyph_id=glyph.pk, geometry=to_wkt(record.region), shape=record.shape, source=Outline.Source.IMPORT)
        for glyph, (_, _, record) in zip(glyphs, batch, strict=True)
    )
