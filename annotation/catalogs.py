"""Catalogs and their signs: making, renaming, merging, splitting and mapping."""

from collections.abc import Sequence

import shapely
from django.db import transaction
from PIL import Image

from annotation.collecting.merged_signs import note_merge
from annotation.deleting import pinned
from annotation.formats.records import text
from annotation.geometry import box_round
from annotation.images import named_image, resize_to, to_jpeg
from annotation.models import Catalog, Glyph, Sign, Variant
from annotation.relabelling import relabel_all
from annotation.tiles import view_of
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.models import Project, User

VARIANT_EDGE = 256


def main_catalog(project: Project) -> Catalog:
    return project.catalogs.order_by("pk").first() or project.catalogs.create(name="Signs")


def catalog_named(project: Project, name: str) -> Catalog:
    """Made if it is new. No name means the project's first."""
    if not (name := text(name)):
        return main_catalog(project)
    if len(name) > 100:
        raise Refusal("A catalog's name has at most 100 characters.")
    return project.catalogs.filter(name=name).first() or project.catalogs.create(name=name)


def checked_code(code: str) -> str:
    if not 0 < len(code := text(code)) <= 200:
        raise Refusal("A sign's code has 1 to 200 characters.")
    return code


def find_sign(catalog: Catalog, code: str) -> Sign:
    if sign := catalog.signs.filter(code=text(code)).first():
        return sign
    raise Refusal(f"“{catalog}” has no sign {text(code)}.")


@transaction.atomic
def save_sign(sign: Sign) -> Sign:
    """A new one, or one that was renamed or described."""
    sign.code = checked_code(sign.code)
    if sign.catalog.signs.filter(code=sign.code).exclude(pk=sign.pk).exists():
        raise Refusal(f"“{sign.catalog}” has a sign {sign.code} already. To make the two one, merge them.")
    sign.save()
    return sign


@transaction.atomic
def merge_signs(sign: Sign, into: Sign, user: User | None) -> None:
    """Its glyphs, variants, counterparts and collected cuts go over. Frozen datasets keep their labels."""
    if into == sign or into.catalog_id != sign.catalog_id:
        raise Refusal("Choose another sign of the same catalog to merge into.")
    note_merge(sign, into)  # first, so that no glyph is accepted under the old sign meanwhile
    relabel_all(sign.glyphs.all(), into, user)
    sign.variants.update(sign=into)
    into.counterparts.add(*sign.counterparts.all())
    sign.counterparts.clear()
    if not pinned(emptied := Sign.objects.filter(pk=sign.pk)):
        emptied.delete()


@transaction.atomic
def split_sign(sign: Sign, code: str, glyphs: Sequence[int], variants: Sequence[int], user: User | None) -> Sign:
    """These of its glyphs and variants go to another sign, which is made if it is new."""
    moving, drawings = sign.glyphs.filter(pk__in=glyphs), sign.variants.filter(pk__in=variants)
    if not moving.exists() and not drawings.exists():
        raise Refusal("Tick the glyphs or variants that are to go.")
    other, _ = sign.catalog.signs.get_or_create(code=checked_code(code))
    if other == sign:
        raise Refusal("Give the code of another sign.")
    drawings.update(sign=other)
    sign.variants.filter(glyph__in=moving).update(sign=other)
    relabel_all(moving, other, user)
    return other


def map_signs(sign: Sign, other: Sign) -> None:
    if other.catalog_id == sign.catalog_id or other.catalog.project_id != sign.catalog.project_id:
        raise Refusal("A counterpart is a sign in another of this project's catalogs.")
    sign.counterparts.add(other)


def new_variant(sign: Sign, image: Image.Image, glyph: Glyph | None = None) -> Variant:
    """Unsaved, with its picture stored."""
    picture = resize_to(image, VARIANT_EDGE) if max(image.size) > VARIANT_EDGE else image
    name = files.store(sign.catalog.project_id, "variants", ".jpg", to_jpeg(picture))
    return Variant(sign=sign, glyph=glyph, image=name, width=picture.width, height=picture.height)


def add_drawings(sign: Sign, drawings: Sequence[tuple[str, bytes]]) -> list[Variant]:
    """`drawings` are names with their files' contents. One bad image refuses them all."""
    images = [named_image(name, data) for name, data in drawings]
    return Variant.objects.bulk_create([new_variant(sign, image) for image in images])


def use_as_variant(glyph: Glyph) -> None:
    if not (outline := glyph.outlines.filter(current=True).first()):
        raise Refusal("Outline the glyph first.")
    if not Variant.objects.filter(glyph=glyph).exists():
        box = box_round(shapely.from_wkt(outline.geometry), glyph.page.box, margin=0.05)
        new_variant(glyph.sign, view_of(glyph.page, box, VARIANT_EDGE), glyph).save()
