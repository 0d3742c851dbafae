"""Giving glyphs another sign. Datasets that were frozen before keep the labels that they pinned."""

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Glyph, Relabelling, Sign, Variant
from glyphlab.errors import Refusal
from glyphlab.models import User


@transaction.atomic
def relabel(glyph: Glyph, sign: Sign, user: User | None) -> None:
    if sign.catalog.project_id != glyph.page.project_id:
        raise Refusal(f"{sign.code} is not a sign of this project.")
    Variant.objects.filter(glyph=glyph).exclude(sign=sign).delete()  # it no longer shows its old sign
    relabel_all(Glyph.objects.filter(pk=glyph.pk), sign, user)
    glyph.sign = sign


def relabel_all(glyphs: QuerySet[Glyph], sign: Sign, user: User | None) -> None:
    changing = glyphs.exclude(sign=sign)
    Relabelling.objects.bulk_create(
        Relabelling(glyph_id=pk, before=code, after=sign.code, created_by=user)
        for pk, code in changing.values_list("pk", "sign__code")
    )
    changing.update(sign=sign)
