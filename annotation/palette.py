"""Signs with their pictures, to choose from."""

from collections.abc import Sequence

from django.db.models import Min
from django.urls import reverse

from annotation.geometry import box_round
from annotation.models import Glyph, Outline, Sign, Variant
from glyphlab.models import Project


def sign_pictures(project: Project, signs: Sequence[Sign]) -> dict[int, str]:
    """By sign, the address of its first variant, or else of one of its glyphs."""
    pictures: dict[int, str] = {}
    for start in range(0, len(signs), 500):
        some = signs[start : start + 500]
        for sign, variant in Variant.objects.filter(sign__in=some).values_list("sign").annotate(Min("pk")):
            pictures[sign] = reverse("annotation:variant", args=[project.slug, variant])
        outlined = Glyph.objects.filter(sign__in=[s for s in some if s.pk not in pictures], outlines__current=True)
        first = outlined.values("sign").annotate(first=Min("outlines")).values_list("first", flat=True)
        for outline in Outline.objects.filter(pk__in=list(first)).select_related("glyph__page"):
            box = box_round(outline.region, outline.glyph.page.box, margin=0.05)
            pictures[outline.glyph.sign_id] = reverse(
                "annotation:crop", args=[project.slug, outline.glyph.page_id, *box]
            )
    return pictures
