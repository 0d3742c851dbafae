"""Giving a glyph another sign."""

from django.db import transaction

from annotation.models import Glyph, Sign, Variant
from glyphlab.errors import Refusal
from glyphlab.models import User


@transaction.atomic
def relabel(glyph: Glyph, sign: Sign, user: User | None) -> None:
    """Datasets that were frozen before keep the label that they pinned."""
    if sign.catalog.project_id != glyph.page.project_id:
        raise Refusal(f"{sign.code} is not a sign of this project.")
    if sign.pk != glyph.sign_id:
        Variant.objects.filter(glyph=glyph).delete()  # it no longer shows what its old sign looks like
        glyph.sign = sign
        glyph.save(update_fields=["sign"])
