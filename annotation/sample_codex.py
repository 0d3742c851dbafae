"""Putting the synthetic sample codex into a project."""

from functools import partial

from annotation.catalogs import main_catalog
from annotation.codex import DrawnPage, draw_codex
from annotation.formats.records import Collection, GlyphRecord, PageRecord
from annotation.formats.sources import Source
from annotation.geometry import Box, to_wkt
from annotation.images import to_jpeg
from annotation.importing import import_collection
from glyphlab import files
from glyphlab.models import Project
from glyphlab.progress import Progress, part, silent


def add_sample_codex(project: Project, progress: Progress = silent, seed: int = 0, pages: int = 6) -> None:
    progress(0, "Drawing")
    codex = draw_codex(seed, pages)
    drawn = {f"Synthetic codex, page {number}": page for number, page in enumerate(codex.pages, start=1)}
    source = Source({name: partial(to_jpeg, page.image, quality=92) for name, page in drawn.items()})
    records = [PageRecord(name, glyphs=_glyphs(page)) for name, page in drawn.items()]
    import_collection(project, source, Collection("sample codex", records), part(progress, 0.7, 1))

    catalog = main_catalog(project)
    for drawn_sign in codex.signs:
        words = {"name": drawn_sign.name, "diagnostic_parts": drawn_sign.part_description}
        sign, _ = catalog.signs.update_or_create(code=drawn_sign.code, defaults=words)
        for variant in drawn_sign.variants:
            image = files.store(project.pk, "variants", ".jpg", to_jpeg(variant.image))
            width, height = variant.image.size
            sign.variants.create(image=image, width=width, height=height, parts=to_wkt(variant.part))


def _glyphs(page: DrawnPage) -> list[GlyphRecord]:
    records = []
    for block in page.blocks:
        left, top, right, bottom = block.box
        box = Box(left, top, right - left, bottom - top)
        records += [
            GlyphRecord(
                glyph.sign, glyph.outline, block=box, reading_order=order, quality=5 - glyph.damage, parts=glyph.part
            )
            for order, glyph in enumerate(block.glyphs, start=1)
        ]
    return records
