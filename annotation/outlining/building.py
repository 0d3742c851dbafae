"""Making an outline campaign from a project's glyphs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby
from random import Random
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from annotation.blocks import cut_block
from annotation.crops import crop
from annotation.formats.records import UNLABELLED
from annotation.geometry import Box, Region
from annotation.images import to_jpeg
from annotation.models import Catalog, Glyph, Variant
from annotation.outlines import current_outlines
from annotation.outlining import KIND
from annotation.outlining.presets import PRESETS
from annotation.variants import MAX_VARIANTS, derive_variants
from crowd.campaigns import add_items
from crowd.kinds import Json
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import finished
from glyphlab.models import Job
from glyphlab.progress import Progress, part, tracked

PICTURE_EDGE = 1000


@dataclass(frozen=True)
class Plan:
    name: str
    preset: str = "large"
    paid: bool = False
    limit: int | None = None
    min_quality: int = 0
    skip_repeated: bool = True
    skip_infixed: bool = True
    skip_outlined: bool = False  # glyphs that have more than a box already


def plan_campaign(catalog: Catalog, plan: Plan) -> Job:
    title = f"Prepare the campaign “{plan.name}”"
    return create_job(catalog.project, title, f"{__name__}.build_campaign", catalog=catalog.pk, plan=asdict(plan))


def build_campaign(progress: Progress, catalog: int, plan: dict[str, Any]) -> Json:
    signs, wishes = Catalog.objects.get(pk=catalog), Plan(**plan)
    preset, random = PRESETS[wishes.preset], Random(0)
    derive_variants(signs, part(progress, 0, 0.4))
    cutter = _Cutter(signs, wishes, random)
    questions = list(cutter.questions(part(progress, 0.4, 0.95)))
    left_out = [f"{count:,} that {reason}" for reason, count in cutter.left_out.items()]
    if not questions:
        raise Refusal(f"No glyph is left to ask about. Left out: {'; '.join(left_out) or 'none, as there are none'}.")
    items = _by_block(questions) if preset.options["whole_block"] else [(glyph.pk, data) for glyph, data in questions]
    random.shuffle(items)
    with transaction.atomic():
        campaign = signs.project.campaigns.create(
            name=wishes.name,
            kind=KIND,
            pay=preset.pay if wishes.paid else 0,
            options=preset.options | {"catalog": catalog, "left_out": left_out},
            **preset.settings,
        )
        add_items(campaign, items)
        return finished({"campaign": campaign.pk, "url": campaign.get_absolute_url()})


def _by_block(questions: list[tuple[Glyph, Json]]) -> list[tuple[int, Json]]:
    blocks: dict[str, tuple[int, Json]] = {}
    for glyph, data in questions:
        _, merged = blocks.setdefault(data["picture"], (glyph.pk, data | {"targets": []}))
        merged["targets"] += data["targets"]
    return list(blocks.values())


class _Cutter:
    """Goes through the glyphs a page at a time, so that each page is decoded once."""

    def __init__(self, catalog: Catalog, plan: Plan, random: Random) -> None:
        self.catalog, self.plan, self.random = catalog, plan, random
        self.left_out: Counter[str] = Counter()
        self.outlines = {outline.glyph_id: outline for outline in current_outlines(catalog.project)}
        self.variants = defaultdict(list)
        for variant in Variant.objects.filter(sign__catalog=catalog).order_by("pk"):
            self.variants[variant.sign_id].append(variant)
        # A glyph that is labelled in another catalog is shown with the variants of its sign's counterparts here.
        pairs = catalog.signs.filter(counterparts__isnull=False).values_list("counterparts", "pk")
        for foreign, own in pairs:
            self.variants[foreign] += self.variants[own]
        self.signs = Q(sign__catalog=catalog) | Q(sign__in=pairs.values("counterparts"))

    def questions(self, progress: Progress) -> Iterator[tuple[Glyph, Json]]:
        everything = Glyph.objects.filter(self.signs).select_related("page", "block", "sign")
        glyphs = list(everything.order_by("page", "reading_order", "pk"))
        wanted = {glyph.pk for glyph in glyphs if self._eligible(glyph)}
        if self.plan.limit and len(wanted) > self.plan.limit:
            self.left_out["are over your limit"] = len(wanted) - self.plan.limit
            wanted = set(self.random.sample(sorted(wanted), self.plan.limit))
        for _, group in groupby(tracked(glyphs, progress, "Cutting blocks"), key=lambda glyph: glyph.page_id):
            on_page = list(group)
            if any(glyph.pk in wanted for glyph in on_page):
                yield from self._page(on_page, wanted)

    def _eligible(self, glyph: Glyph) -> bool:
        outline = self.outlines.get(glyph.pk)
        reasons = {
            "have no place on their page yet": not outline and not glyph.block_id,
            "have no label": glyph.sign.code == UNLABELLED,
            "are too damaged": glyph.quality is not None and glyph.quality < self.plan.min_quality,
            "are infixed": self.plan.skip_infixed and glyph.infix,
            "have an outline already": self.plan.skip_outlined and outline and outline.shape != "box",
            "have no variant to show (add a drawing of their sign under Signs)": not self.variants[glyph.sign_id],
            "are themselves their sign's only variant": not self._variants_for(glyph),
        }
        self.left_out.update([reason for reason, holds in reasons.items() if holds][:1])
        return not any(reasons.values())

    def _variants_for(self, glyph: Glyph) -> list[tuple[int, str]]:
        """Where variants were cut from glyphs, every item lacks one. Else lacking its own would mark it as real."""
        variants = self.variants[glyph.sign_id][: MAX_VARIANTS + 1]
        sources = [variant.glyph_id for variant in variants if variant.glyph_id]
        spare = sources and len(variants) > 1  # a sign's only variant must be shown
        omitted = glyph.pk if glyph.pk in sources or not spare else Random(glyph.pk).choice(sources)
        return [(variant.pk, variant.image) for variant in variants if variant.glyph_id != omitted][:MAX_VARIANTS]

    def _page(self, glyphs: list[Glyph], wanted: set[int]) -> Iterator[tuple[Glyph, Json]]:
        page = glyphs[0].page
        regions = {glyph.pk: self.outlines[glyph.pk].region for glyph in glyphs if glyph.pk in self.outlines}
        in_block, placed = defaultdict(list), defaultdict(list)
        for glyph in glyphs:
            in_block[glyph.sign_id, glyph.block_id].append(glyph.pk)
            if glyph.pk in regions:
                placed[glyph.sign_id].append((glyph.pk, *regions[glyph.pk].bounds))
        bounds = {sign: np.array(rows) for sign, rows in placed.items()}
        pictures: dict[Box, str] = {}
        for glyph in (glyph for glyph in glyphs if glyph.pk in wanted):
            if glyph.block:
                box = glyph.block.box
                namesakes = [pk for pk in in_block[glyph.sign_id, glyph.block_id] if pk != glyph.pk]
            else:
                box, namesakes = self._new_block(glyph, regions[glyph.pk], bounds[glyph.sign_id])
            if namesakes and self.plan.skip_repeated:
                self.left_out["are repeated in their block"] += 1
                continue
            if box not in pictures:
                pictures[box] = files.store(page.project_id, "blocks", ".jpg", to_jpeg(crop(page, box), PICTURE_EDGE))
            target = {
                "glyph": glyph.pk,
                "sign": glyph.sign.code,
                "variants": self._variants_for(glyph),
                "namesakes": namesakes,
            }
            yield glyph, {"page": page.pk, "box": box, "picture": pictures[box], "targets": [target]}

    def _new_block(self, glyph: Glyph, region: Region, of_its_sign: np.ndarray) -> tuple[Box, list[int]]:
        """Each row of `of_its_sign` is a glyph's key and its bounds."""
        others = of_its_sign[of_its_sign[:, 0] != glyph.pk]
        box, repeats = cut_block(region, glyph.page.box, others[:, 1:], self.random)
        return box, [int(pk) for pk in others[repeats, 0]]
