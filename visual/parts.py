"""A scholar's marks and words on what tells a sign apart."""

from typing import Any

import shapely
from django.db import transaction
from django.urls import reverse

from annotation.geometry import Region, to_wkt
from annotation.models import Glyph, Sign, Variant
from annotation.variants import derive_variants
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from glyphlab.progress import Progress
from visual.scoring import score_again


def marked_region(subject: Glyph | Variant) -> Region | None:
    return shapely.from_wkt(subject.parts) if subject.parts else None


@transaction.atomic
def mark_parts(subject: Glyph | Variant, region: Region | None, description: str | None = None) -> None:
    """In the page's pixels for a glyph, and the picture's for a variant. None takes the marks away."""
    subject.parts = to_wkt(region) if region else ""
    subject.save(update_fields=["parts"])
    if description is not None:
        describe_parts(subject.sign, description)
    if isinstance(subject, Glyph):
        score_again(subject.pk)


def describe_parts(sign: Sign, description: str) -> None:
    sign.diagnostic_parts = description
    sign.save(update_fields=["diagnostic_parts"])


def plan_variants(sign: Sign) -> Job:
    return create_job(sign.catalog.project, "Choose variants", f"{__name__}.choose_variants", sign=sign.pk)


def choose_variants(progress: Progress, sign: int) -> dict[str, Any]:
    row = Sign.objects.get(pk=sign)
    derive_variants(row.catalog, progress)
    if not row.variants.exists():
        raise Refusal(f"{row} needs two outlined glyphs to choose variants from.")
    return {"url": reverse("visual:sign-parts", args=[row.catalog.project.slug, sign])}
