"""Freezing a project's outlines into a dataset."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.db import transaction

from annotation.crops import crop
from annotation.geometry import box_round
from annotation.models import Outline, Page
from annotation.outlines import current_outlines
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from glyphlab.progress import Progress, part, tracked
from training.engine.samples import TEST, TRAIN, VALIDATION, Samples, dump_samples
from training.models import Dataset, Sample
from training.splitting import UNSET, split

SIDES: dict[str, int] = {Page.Split.TRAIN: TRAIN, Page.Split.VALIDATION: VALIDATION, Page.Split.TEST: TEST}


@dataclass(frozen=True)
class Selection:
    min_count: int = 5
    most_signs: int | None = None
    accepted_only: bool = False  # only outlines that came through a campaign's review
    seed: int = 0


def plan_dataset(project: Project, name: str, selection: Selection) -> Job:
    arguments: dict[str, Any] = {"project": project.pk, "name": name, "selection": asdict(selection)}
    return create_job(project, f"Freeze the dataset “{name}”", f"{__name__}.freeze", **arguments)


def freeze(progress: Progress, project: int, name: str, selection: dict[str, Any]) -> dict[str, Any]:
    owner, wishes = Project.objects.get(pk=project), Selection(**selection)
    candidates = current_outlines(owner).select_related("glyph__page", "glyph__sign").order_by("glyph__page", "glyph")
    outlines = list(candidates.filter(item__isnull=False) if wishes.accepted_only else candidates)
    left_out: Counter[tuple[str, str]] = Counter()

    def leave_out(outline: Outline, reason: str) -> None:
        left_out[outline.glyph.sign.code, reason] += 1

    counts = Counter(outline.glyph.sign for outline in outlines)
    ranked = sorted((sign for sign in counts if counts[sign] >= wishes.min_count), key=lambda s: (-counts[s], s.code))
    chosen = set(ranked[: wishes.most_signs])
    # By their pixels, so that no copy of a glyph can stand on two sides. A copy on the test side is the one kept.
    crops: dict[tuple[tuple[int, ...], bytes], tuple[Outline, Any]] = {}
    for outline in tracked(outlines, part(progress, 0, 0.8), "Cutting out glyphs"):
        if (sign := outline.glyph.sign) not in chosen:
            rare = counts[sign] < wishes.min_count
            leave_out(outline, f"fewer than {wishes.min_count} glyphs" if rare else "a rarer sign than those chosen")
            continue
        box = box_round(outline.region, outline.glyph.page.box)
        key = (box.height, box.width, 3), crop(outline.glyph.page, box).tobytes()
        if key in crops:
            leave_out(outline, "an exact copy in the set")
        if key not in crops or outline.glyph.page.split == Page.Split.TEST:
            crops[key] = outline, box

    kept = [outline for outline, _ in crops.values()]
    sign_ids = np.array([outline.glyph.sign_id for outline in kept], int)
    if len(set(sign_ids)) < 2:
        raise Refusal(
            f"A dataset needs two signs with at least {wishes.min_count} outlined glyphs each. There are fewer."
        )
    given = np.array([SIDES.get(outline.glyph.page.split, UNSET) for outline in kept])
    sides, rule = split(sign_ids, np.array([outline.glyph.page_id for outline in kept]), given, wishes.seed)
    learnable = np.isin(sign_ids, sign_ids[sides == TRAIN])
    for index in np.flatnonzero(~learnable):
        leave_out(kept[index], "no glyph on the training side")
    if TEST not in sides[learnable]:
        raise Refusal("No glyph is left to test on. Each sign needs at least three.")

    progress(0.85, "Saving")
    signs = sorted((sign for sign in chosen if sign.pk in sign_ids[learnable]), key=lambda sign: sign.code)
    label_of = {sign.pk: label for label, sign in enumerate(signs)}
    entries = [entry for entry, keep in zip(crops.items(), learnable, strict=True) if keep]
    samples = Samples(
        crops=[np.frombuffer(pixels, np.uint8).reshape(shape) for (shape, pixels), _ in entries],
        labels=np.array([label_of[pk] for pk in sign_ids[learnable]]),
        sides=sides[learnable],
        signs=tuple(sign.code for sign in signs),
    )
    places = list(zip(samples.labels.tolist(), samples.sides.tolist(), strict=True))
    tally, file = Counter(places), files.store(project, "datasets", ".safetensors", dump_samples(samples))
    with transaction.atomic():
        dataset = owner.datasets.create(
            name=name,
            options=selection,
            signs=[
                {"id": sign.pk, "code": sign.code, **{name: tally[label, side] for name, side in SIDES.items()}}
                for label, sign in enumerate(signs)
            ],
            left_out=[
                {"sign": code, "glyphs": count, "reason": why} for (code, why), count in sorted(left_out.items())
            ],
            split_rule=rule,
            file=file,
        )
        rows = (
            Sample(dataset=dataset, index=index, outline=outline, label=label, side=side, **box._asdict())
            for index, ((_, (outline, box)), (label, side)) in enumerate(zip(entries, places, strict=True))
        )
        Sample.objects.bulk_create(rows, 2000)
    return {"dataset": dataset.pk, "url": Dataset.objects.get(pk=dataset.pk).get_absolute_url()}


def describe_left_out(dataset: Dataset) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for entry in dataset.left_out:
        reasons.setdefault(entry["reason"], []).append(f"{entry['sign']} ({entry['glyphs']})")
    return [f"Left out, with {reason}: {', '.join(signs)}." for reason, signs in reasons.items()]
