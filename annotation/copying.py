"""Copying a project's material into another project. Stored files never change, so both use the same ones."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Block, Glyph, Sign, TextLine, TextRegion, Variant
from annotation.outlines import current_outlines
from glyphlab.models import Project


@transaction.atomic
def copy_material(source: Project, target: Project) -> None:
    """Pages, catalogs and glyphs, with each glyph's current outline as its known one."""
    project = {source.pk: target.pk}
    pages = _copy(source.pages.all(), project_id=project)
    blocks = _copy(Block.objects.filter(page__project=source), page_id=pages)
    catalogs = _copy(source.catalogs.all(), project_id=project)
    source_signs = Sign.objects.filter(catalog__project=source)
    signs = _copy(source_signs, catalog_id=catalogs)
    glyphs = _copy(Glyph.objects.filter(page__project=source), page_id=pages, block_id=blocks, sign_id=signs)
    _copy(Variant.objects.filter(sign__catalog__project=source), sign_id=signs, glyph_id=glyphs)
    _copy(Sign.counterparts.through.objects.filter(from_sign__in=source_signs), from_sign_id=signs, to_sign_id=signs)
    regions = _copy(TextRegion.objects.filter(page__project=source), page_id=pages)
    _copy(TextLine.objects.filter(region__page__project=source), region_id=regions)
    _copy(current_outlines(source), glyph_id=glyphs, item_id={})
    current_outlines(target).update(source="import", created_by=None)


def _copy(originals: QuerySet[Any], **references: Mapping[int, int]) -> dict[int, int]:
    """Returns the copies' keys by the originals'. `references` maps each foreign key in the same way."""
    rows = list(originals.order_by("pk"))
    keys = [row.pk for row in rows]
    for row in rows:
        row.pk = None
        for field, mapping in references.items():
            setattr(row, field, mapping.get(getattr(row, field)))
    originals.model.objects.bulk_create(rows, 2000)
    return {key: row.pk for key, row in zip(keys, rows, strict=True)}
