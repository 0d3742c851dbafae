"""Variants for signs that have no drawings: glyphs of the sign, chosen by clustering to differ."""

import warnings
from collections import defaultdict
from random import Random

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from PIL import Image

from annotation.catalogs import new_variant
from annotation.crops import crop, mask
from annotation.geometry import box_round
from annotation.images import resize_to
from annotation.models import Catalog, Glyph, Outline, Sign, Variant
from annotation.outlines import current_outlines
from glyphlab.models import Project
from glyphlab.progress import Progress, tracked

MAX_VARIANTS = 6
CANDIDATES = 60
EDGE = 128


def signs_without_a_picture(project: Project) -> QuerySet[Sign]:
    """Those that are transcribed somewhere, but have neither a variant nor an outline to cut one from."""
    glyphs = Glyph.objects.filter(sign=OuterRef("pk"))
    undrawn = Sign.objects.filter(catalog__project=project, variants=None).exclude(counterparts__variants__isnull=False)
    return undrawn.filter(Exists(glyphs), ~Exists(glyphs.filter(outlines__current=True))).order_by("code")


def derive_variants(catalog: Catalog, progress: Progress) -> None:
    outlines = current_outlines(catalog.project).filter(glyph__sign__in=catalog.signs.filter(variants=None))
    by_sign = defaultdict(list)
    for outline in outlines.select_related("glyph__page").prefetch_related("glyph__sign__catalog").order_by("pk"):
        by_sign[outline.glyph.sign_id].append(outline)
    # A lone glyph could only be its own variant.
    groups = [Random(0).sample(group, min(len(group), CANDIDATES)) for group in by_sign.values() if len(group) > 1]
    page_by_page = sorted((outline for group in groups for outline in group), key=lambda outline: outline.glyph.page_id)
    pictures = {outline.pk: _picture(outline) for outline in tracked(page_by_page, progress, "Choosing variants")}

    variants = []
    for group in groups:
        # One more than is shown, to stand in for an item's own. And about half at most, as a glyph whose outline is
        # on show cannot be a test question.
        count = min(MAX_VARIANTS + 1, max(3, len(group) // 2), len(group))
        for index in _most_typical_of_each_cluster([pictures[outline.pk] for outline in group], count):
            glyph = group[index].glyph
            variants.append(new_variant(glyph.sign, pictures[group[index].pk], glyph))
    Variant.objects.bulk_create(variants)


def _picture(outline: Outline) -> Image.Image:
    """The glyph, with its neighbours faded into the ground."""
    region, page = outline.region, outline.glyph.page
    box = box_round(region, page.box, margin=0.12)
    pixels = np.asarray(crop(page, box), np.float32)
    faded = 0.15 * pixels + 0.85 * np.percentile(pixels, 70, axis=(0, 1))
    inside = mask(region.buffer(max(box.width, box.height) / 32), box)
    return resize_to(Image.fromarray(np.where(inside[..., None], pixels, faded).astype(np.uint8)), EDGE)


def _most_typical_of_each_cluster(pictures: list[Image.Image], count: int) -> list[int]:
    """Indices of `count` pictures, from the largest cluster's down."""
    from scipy.cluster.vq import kmeans2  # slow to import

    features = np.array([np.asarray(picture.convert("L").resize((16, 16)), float).ravel() for picture in pictures])
    features = (features - features.mean(axis=1, keepdims=True)) / (features.std(axis=1, keepdims=True) + 1e-6)
    with warnings.catch_warnings(action="ignore"):  # identical glyphs leave clusters empty, which is no harm
        centres, clusters = kmeans2(features, count, minit="points", seed=0)
    chosen: list[int] = []
    for centre in centres[np.argsort(-np.bincount(clusters, minlength=count))]:
        nearest_first = np.argsort(np.linalg.norm(features - centre, axis=1)).tolist()
        chosen.append(next(index for index in nearest_first if index not in chosen))
    return chosen
