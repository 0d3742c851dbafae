"""The job that makes a glyph map. Only workers and commands import it."""

from random import Random
from typing import Any

import numpy as np
import orjson
from django.db import transaction

from annotation.crops import stored_image
from annotation.images import to_jpeg
from annotation.models import Variant
from annotation.outlining import KIND as OUTLINING
from annotation.variants import derive_variants
from glyphlab import files
from glyphlab.jobs.running import finished
from glyphlab.progress import Progress, part, tracked
from training.engine.descriptors import describe
from training.models import Dataset, Run, Sample
from training.stored import classifier_of, samples_of
from visual.mapping import embedding
from visual.mapping.planning import MOST_GLYPHS

BATCH = 512


def build_map(
    progress: Progress, dataset: int, name: str, label: int | None, run: int | None, descriptor: str
) -> dict[str, Any]:
    source = Dataset.objects.select_related("project").get(pk=dataset)
    chosen = source.samples.all() if label is None else source.samples.filter(label=label)
    rows = list(chosen.order_by("index").values_list("index", "label", "outline__glyph"))
    # In random order, as the browser shows the earlier of two glyphs that would overlap.
    indices, labels, glyphs = zip(*Random(0).sample(rows, min(len(rows), MOST_GLYPHS)), strict=True)
    stored = samples_of(source).crops
    crops, variants = [stored[index] for index in indices], []
    if label is not None:
        for catalog in source.project.catalogs.filter(signs=source.signs[label]["id"]):
            derive_variants(catalog, part(progress, 0, 0.05))
        variants = list(Variant.objects.filter(sign=source.signs[label]["id"]).order_by("pk"))

    pictures = crops + [np.asarray(stored_image(variant.image)) for variant in variants]
    condensed = embedding.condensed(_features(pictures, run, descriptor, part(progress, 0.05, 0.3)))
    points, of_variants = condensed[: len(crops)], condensed[len(crops) :]
    places = embedding.t_sne(points, part(progress, 0.3, 0.9))
    progress(0.9, "Finding neighbours")
    layout = {
        "x": places[:, 0].round(5).tolist(),
        "y": places[:, 1].round(5).tolist(),
        "samples": indices,
        "glyphs": glyphs,
        "neighbours": embedding.nearest(points).tolist(),
        "sprite": embedding.sprite_edge(len(crops)),
        "groups": labels,
        "legend": [{"name": sign["code"]} for sign in source.signs],
    }
    note = f"A random {len(crops):,} of the {len(rows):,} glyphs." if len(crops) < len(rows) else ""
    if variants:
        samples = {sample.index: sample for sample in chosen.select_related("outline__item__campaign")}
        closest = embedding.nearest(of_variants, points, 1)[:, 0].tolist()
        voted = [_voted_variant(samples[index], variants) for index in indices]
        layout["groups"] = [guess if vote is None else vote for vote, guess in zip(voted, closest, strict=True)]
        layout["legend"] = [{"name": f"Variant {n}", "variant": each.pk} for n, each in enumerate(variants, start=1)]
        layout["legend"].append({"name": "Like none of them"})
        note += (
            f" Participants chose the variant of {len(voted) - voted.count(None):,} glyphs. "
            f"The other {voted.count(None):,} take the variant that is closest by this map's own measure."
        )
    sheets = [files.store(source.project_id, "maps", ".jpg", to_jpeg(each)) for each in embedding.sprite_sheets(crops)]
    file = files.store(source.project_id, "maps", ".json", orjson.dumps(layout))
    with transaction.atomic():
        made = source.maps.create(name=name, note=note.strip(), glyphs=len(crops), file=file, sheets=sheets)
        return finished({"map": made.pk, "url": made.get_absolute_url()})


def _features(pictures: list[np.ndarray], run: int | None, descriptor: str, progress: Progress) -> np.ndarray:
    if run is None:
        progress(0, "Describing the glyphs")
        return describe(descriptor, pictures)
    classifier = classifier_of(Run.objects.get(pk=run))
    starts = tracked(range(0, len(pictures), BATCH), progress, "Looking at the glyphs")
    return np.concatenate([classifier.features(pictures[start : start + BATCH]) for start in starts])


def _voted_variant(sample: Sample, variants: list[Variant]) -> int | None:
    """Its place in the legend, whose last entry stands for "none of these"."""
    if not (item := sample.outline.item) or item.campaign.kind != OUTLINING:  # collectors choose no variant
        return None
    places = {variant.pk: place for place, variant in enumerate(variants)} | {None: len(variants)}
    for target, mark in zip(item.data["targets"], item.result.get("marks", []), strict=False):
        if target["glyph"] == sample.outline.glyph_id and "variant" in mark:
            return places.get(mark["variant"])
    return None
