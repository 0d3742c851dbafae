"""Making a rating campaign from two runs' heatmaps. Only workers and commands import this."""

from collections import Counter, defaultdict
from random import Random
from typing import Any

import numpy as np
import shapely
from django.db import transaction
from PIL import Image

from annotation.crops import mask
from annotation.geometry import svg_path
from annotation.images import to_jpeg
from annotation.models import Sign, Variant
from annotation.variants import derive_variants
from crowd.campaigns import add_items
from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.questions import add_questions, hidden_wanted
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.progress import Progress, part, tracked
from training.engine.samples import TEST
from training.models import Dataset, Run, Sample
from visual.explaining import explain
from visual.heatmaps import glyph_picture, overlay
from visual.models import GRID, Heatmap
from visual.rating import KIND
from visual.rating.planning import Plan
from visual.rating.staged_heat import heat_away_from, heat_on, match

REFERENCES = 3
PAPERS_PAY = 10


def build_campaign(progress: Progress, runs: list[int], plan: dict[str, Any]) -> Json:
    wishes, random = Plan(**plan), Random(0)
    pair = [Run.objects.select_related("dataset__project").get(pk=pk) for pk in runs]
    dataset = pair[0].dataset
    studied, spare = _choose(dataset, wishes, random)
    for index, run in enumerate(pair):
        explain(run, studied, part(progress, index * 0.25, (index + 1) * 0.25))
    for catalog in dataset.project.catalogs.all():
        derive_variants(catalog, part(progress, 0.5, 0.7))

    heats: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for heatmap in Heatmap.objects.filter(run__in=pair, sample__in=studied).select_related("run"):
        heats[heatmap.sample_id][str(heatmap.run)] = heatmap.heat
    painter = _Painter(dataset)
    items = [
        (sample.outline.glyph_id, painter.item_data(sample, heats[sample.pk]))
        for sample in tracked(studied, part(progress, 0.7, 0.95), "Painting heatmaps")
    ]
    random.shuffle(items)
    first_references = {data["sign"]: data["references"][0]["picture"] for _, data in items if data["references"]}
    campaign = Campaign(
        project=dataset.project,
        name=wishes.name,
        kind=KIND,
        min_judgments=wishes.raters,
        max_judgments=wishes.raters,
        pay=PAPERS_PAY if wishes.paid else 0,
        options={"runs": runs, "conditions": list(map(str, pair)), "sign_pictures": list(first_references.values())},
    )
    questions = [painter.question(sample) for sample in spare[: campaign.quiz_size * 3 // 2 + hidden_wanted(campaign)]]
    campaign.quiz_size = max(1, min(campaign.quiz_size, len(questions) // 2))
    with transaction.atomic():
        campaign.save()
        add_items(campaign, items)
        add_questions(campaign, questions)
    return {"campaign": campaign.pk, "url": campaign.get_absolute_url()}


def _choose(dataset: Dataset, plan: Plan, random: Random) -> tuple[list[Sample], list[Sample]]:
    """The glyphs to study, from the signs with most test glyphs, and others of those signs for test questions."""
    tested = Counter(dataset.samples.filter(side=TEST).order_by("label").values_list("label", flat=True))
    labels = [label for label, _ in tested.most_common(plan.signs)]
    samples = list(dataset.samples.filter(label__in=labels).select_related("outline__glyph__page").order_by("index"))
    random.shuffle(samples)
    taken: Counter[int] = Counter()
    studied, spare = [], []
    for sample in samples:
        if sample.side == TEST and taken[sample.label] < plan.glyphs:
            taken[sample.label] += 1
            studied.append(sample)
        else:
            spare.append(sample)
    if len(spare) < 2:
        raise Refusal("Too few glyphs are left over to make test questions from.")
    # Undamaged glyphs first: on those, the right answer is beyond dispute.
    return studied, sorted(spare, key=lambda sample: sample.outline.glyph.quality not in (None, 4))


class _Painter:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.signs = Sign.objects.in_bulk([sign["id"] for sign in dataset.signs])
        self.variants = defaultdict(list)
        for variant in Variant.objects.filter(sign__in=self.signs).order_by("pk"):
            self.variants[variant.sign_id].append(variant)

    def item_data(self, sample: Sample, heats: dict[str, np.ndarray]) -> Json:
        glyph, picture, target = sample.outline.glyph, glyph_picture(sample), self._target(sample)
        sign = self.signs[self.dataset.signs[sample.label]["id"]]
        painted = {name: to_jpeg(overlay(picture, heat)) for name, heat in heats.items()}
        length = max(map(len, painted.values()))  # padded to one length, or a diffuse model's files would be the larger
        references = [variant for variant in self.variants[sign.pk] if variant.glyph_id != glyph.pk][:REFERENCES]
        return {
            "glyph": glyph.pk,
            "sign": sign.code,
            "description": sign.diagnostic_parts,
            "references": [self._reference(variant) for variant in references],
            "picture": self._store(to_jpeg(picture)),
            "heatmaps": {
                name: {"picture": self._store(jpeg.ljust(length, b"\0")), "match": match(heats[name], target)}
                for name, jpeg in painted.items()
            },
        }

    def question(self, sample: Sample) -> Item:
        target = self._target(sample)
        heats = {"on target": heat_on(target), "off target": heat_away_from(target, self._ink(sample))}
        # With no part marked, a heatmap over all the strokes is merely no bad one.
        ranges = {"on target": [5 if sample.outline.glyph.parts else 4, 7], "off target": [1, 3]}
        truth = [{"ratings": ranges, "better": "on target"}]
        return Item(subject=sample.outline.glyph_id, data=self.item_data(sample, heats), truth=truth)

    def _target(self, sample: Sample) -> np.ndarray:
        """On the heatmaps' grid: the diagnostic parts, or else the outline. A box says nothing, so there, the ink."""
        outline = sample.outline
        if not outline.glyph.parts and outline.shape == "box":
            return heat_on(self._ink(sample)) >= 0.5
        inside = mask(shapely.from_wkt(outline.glyph.parts or outline.geometry), sample.box)
        return np.asarray(Image.fromarray(inside).resize((GRID, GRID)))

    def _ink(self, sample: Sample) -> np.ndarray:
        grey = np.asarray(glyph_picture(sample).convert("L").resize((GRID, GRID)), np.float32)
        contrast = np.abs(grey - np.median(grey))
        return contrast > contrast.mean()

    def _reference(self, variant: Variant) -> Json:
        parts = shapely.get_parts(shapely.from_wkt(variant.parts)) if variant.parts else []
        boxes = "".join(svg_path(each.envelope) for each in parts)
        return {"picture": variant.image, "width": variant.width, "height": variant.height, "parts": boxes}

    def _store(self, jpeg: bytes) -> str:
        return files.store(self.dataset.project_id, "heatmaps", ".jpg", jpeg)
