"""Freezing a project's outlines into a dataset."""

import hashlib
import tempfile
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from typing import IO, Any

import numpy as np
from django.core.files import File
from django.db import transaction

from annotation.geometry import Box, box_ious
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import finished
from glyphlab.models import Job, Project
from glyphlab.progress import Progress, part, tracked
from training.copies import copies
from training.cutting import masked_crops, plain_crop
from training.engine.samples import TEST, TRAIN, LazyCrops, Samples, packed_crops, pick, write_samples
from training.models import Dataset, Sample
from training.selecting import SIDES, Candidate, Chosen, Selection, choose
from training.splitting import five_folds, split

_SAME_GLYPH = 0.8  # the IoU from which two boxes of one sign are taken to show one glyph
_COPY = "a copy in the set"
_Draft = tuple[Dataset, list[Sample]]  # with the rows that are still to be saved


@dataclass(frozen=True)
class _Cut:
    candidate: Candidate
    box: Box
    crops: range  # its places in the spool: one, or one for each background


def next_name(project: Project) -> str:
    return f"Dataset {project.datasets.exclude(fold__gt=1).count() + 1}"


def plan_dataset(project: Project, name: str, selection: Selection, *, reuse: bool = False) -> Job:
    """With `reuse`, an equal dataset that was frozen before stands in for a new one."""
    if selection.extends:
        if not (base := project.datasets.filter(pk=selection.extends, of_text=False).first()):
            raise Refusal(f"This project has no dataset {selection.extends}.")
        selection = replace(Selection(**base.options), extends=base.pk, accepted_only=selection.accepted_only)
    arguments: dict[str, Any] = {"project": project.pk, "name": name, "selection": asdict(selection), "reuse": reuse}
    return create_job(project, f"Freeze the dataset “{name}”", f"{__name__}.freeze", **arguments)


def freeze(progress: Progress, project: int, name: str, selection: dict[str, Any], reuse: bool) -> dict[str, Any]:
    drafts = _drafts(Project.objects.get(pk=project), name, Selection(**selection), progress, reuse)
    with transaction.atomic():
        first, *_ = datasets = _saved(drafts)
        return finished({"dataset": first.pk, "datasets": [d.pk for d in datasets], "url": first.get_absolute_url()})


def frozen(project: Project, name: str, selection: Selection, progress: Progress) -> list[Dataset]:
    """One dataset, or one for each fold. Equal ones that were frozen before stand in for new ones."""
    return _saved(_drafts(project, name, selection, progress, reuse=True))


@transaction.atomic
def _saved(drafts: list[_Draft]) -> list[Dataset]:
    for dataset, rows in drafts:
        dataset.save()
        Sample.objects.bulk_create(rows, 2000)
    return [dataset for dataset, _ in drafts]


def _drafts(project: Project, name: str, selection: Selection, progress: Progress, reuse: bool) -> list[_Draft]:
    chosen = choose(project, selection)
    contents = [(candidate.outline.pk, candidate.sign, candidate.side) for candidate in chosen.candidates]
    fingerprint = hashlib.sha256(repr((selection, contents, sorted(chosen.left_out.items()))).encode()).hexdigest()
    if reuse and (equal := project.datasets.filter(fingerprint=fingerprint).order_by("pk").first()):
        return [(fold, []) for fold in equal.folds()]
    with tempfile.TemporaryFile() as spool:
        cuts, shapes = _cut_out(chosen, selection, spool, part(progress, 0, 0.8))
        if len({cut.candidate.sign for cut in cuts}) < 2:
            raise Refusal(
                f"A dataset needs two signs with at least {selection.min_count} outlined glyphs each. There are fewer."
            )
        spool.flush()
        crops = packed_crops(np.memmap(spool, np.uint8, "r"), np.array(shapes))
        cuts = _without_copies(cuts, crops, chosen.left_out)
        splits, drafts = _splits(project, cuts, selection), []
        for fold, (sides, rule) in enumerate(tracked(splits, part(progress, 0.8, 1), "Saving"), start=1):
            dataset = Dataset(project=project, name=name, options=asdict(selection), fingerprint=fingerprint)
            dataset.split_rule = rule
            if len(splits) > 1:
                dataset.name, dataset.fold = f"{name[:90]}, fold {fold}", fold
            drafts.append((dataset, *_fill(dataset, cuts, sides, crops, chosen.left_out.copy())))
        for dataset, samples, _ in drafts:
            with tempfile.TemporaryFile() as file:
                write_samples(samples, file)
                dataset.file = files.store(project.pk, "datasets", ".safetensors", File(file))
    return [(dataset, rows) for dataset, _, rows in drafts]


def _cut_out(
    chosen: Chosen, selection: Selection, spool: IO[bytes], progress: Progress
) -> tuple[list[_Cut], list[tuple[int, ...]]]:
    """Writes the crops to the spool, so that a set need not fit in memory. Of a glyph's copies, one is kept."""
    kept: dict[bytes, _Cut] = {}
    shapes: list[tuple[int, ...]] = []
    neighbours: dict[tuple[int, int], list[tuple[Box, bytes]]] = defaultdict(list)
    for candidate in tracked(chosen.candidates, progress, "Cutting out glyphs"):
        box, pixels = plain_crop(candidate.outline)
        key = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
        near = neighbours[candidate.outline.glyph.page_id, candidate.sign[1]]
        if near and (alike := box_ious([other.corners for other, _ in near], box.corners) >= _SAME_GLYPH).any():
            key = near[alike.argmax()][1]
        near.append((box, key))
        if rival := kept.get(key):
            # A copy on the test side is the one kept, and then one on the validation side.
            loser = rival.candidate if candidate.side > rival.candidate.side else candidate
            chosen.left_out[loser.sign[0], _COPY] += 1
            if loser is candidate:
                continue
        box, crops = masked_crops(candidate.outline) if selection.crops == "masked" else (box, [pixels])
        kept[key] = _Cut(candidate, box, range(len(shapes), len(shapes) + len(crops)))
        for crop in crops:
            spool.write(crop.tobytes())
            shapes.append(crop.shape)
    return list(kept.values()), shapes


def _without_copies(cuts: list[_Cut], crops: LazyCrops, left_out: Counter[tuple[str, str]]) -> list[_Cut]:
    """Of those whose pixels differ a little. A test side that came with the data stays whole, as others use it."""
    candidates, dropped = [cut.candidate for cut in cuts], set()
    signs, pages = [each.sign for each in candidates], [each.outline.glyph.page_id for each in candidates]
    has_own_split = {TRAIN, TEST} <= {each.side for each in candidates}
    for group in copies(pick(crops, np.array([cut.crops[0] for cut in cuts])), signs, pages):
        _, *others = sorted(group, key=lambda index: -candidates[index].side)
        dropped |= {index for index in others if not (has_own_split and candidates[index].side == TEST)}
    left_out.update((signs[index][0], _COPY) for index in dropped)
    return [cut for index, cut in enumerate(cuts) if index not in dropped]


def _splits(project: Project, cuts: list[_Cut], selection: Selection) -> list[tuple[np.ndarray, str]]:
    signs = np.array([cut.candidate.sign[1] for cut in cuts])
    pages = np.array([cut.candidate.outline.glyph.page_id for cut in cuts])
    given = np.array([cut.candidate.side for cut in cuts])
    if selection.extends:
        base = project.datasets.get(pk=selection.extends)
        return [(given, f"The validation and test glyphs of “{base}”. All other glyphs of its signs train.")]
    if selection.split == "folds":
        return five_folds(signs, pages, selection.seed)
    return [split(signs, pages, given, selection.seed)]


def _fill(
    dataset: Dataset, cuts: list[_Cut], sides: np.ndarray, crops: LazyCrops, left_out: Counter[tuple[str, str]]
) -> tuple[Samples, list[Sample]]:
    """Give the dataset its signs, and return its crops and rows. Nothing is saved."""
    signs = sorted({cut.candidate.sign for cut, side in zip(cuts, sides, strict=True) if side == TRAIN})
    label_of = {sign: label for label, sign in enumerate(signs)}
    rows: list[Sample] = []
    places, recoloured = [], []  # each: place in the spool, label, side
    for cut, side in zip(cuts, sides.tolist(), strict=True):
        if (label := label_of.get(cut.candidate.sign)) is None:
            left_out[cut.candidate.sign[0], "no glyph on the training side"] += 1
            continue
        # A glyph trains on every background. It is tested once, so that its errors count once.
        shown = cut.crops[len(rows) % len(cut.crops)]
        places.append((shown, label, side))
        recoloured += [(place, label, side) for place in cut.crops if place != shown and side == TRAIN]
        outline = cut.candidate.outline.pk
        rows.append(Sample(dataset=dataset, index=len(rows), outline_id=outline, label=label, side=side))
        rows[-1].left, rows[-1].top, rows[-1].width, rows[-1].height = cut.box
    tally = Counter((row.label, row.side) for row in rows)
    if len(signs) < 2 or not any(side == TEST for _, side in tally):
        raise Refusal("There are too few glyphs both to train on and to test on. Two signs need at least three each.")
    dataset.signs = [
        {"id": pk, "code": code, **{name: tally[label, side] for name, side in SIDES.items()}}
        for label, (code, pk) in enumerate(signs)
    ]
    dataset.left_out = [{"sign": code, "glyphs": n, "reason": why} for (code, why), n in sorted(left_out.items())]
    order, labels, all_sides = np.array(places + recoloured).T
    return Samples(pick(crops, order), labels, all_sides, tuple(code for code, _ in signs), dataset.masked), rows


def describe_left_out(dataset: Dataset) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for entry in dataset.left_out:
        reasons.setdefault(entry["reason"], []).append(f"{entry['sign']} ({entry['glyphs']})")
    return [f"Left out, with {reason}: {', '.join(signs)}." for reason, signs in reasons.items()]
