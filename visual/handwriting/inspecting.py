"""The job that reads every sample of a run's dataset, and aligns its truth beside that. It imports torch."""

import heapq
from collections import defaultdict
from typing import Any

import torch
from django.db import transaction
from torch import Tensor

from glyphlab.progress import Progress, tracked
from training.engine.devices import explaining_lack_of_memory
from training.engine.handwriting.alignment import Alignment, align
from training.engine.handwriting.decoding import as_text
from training.engine.handwriting.losses import ctc_alignment
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import GAP, cells_needed, character_error_rate, encode
from training.engine.samples import TRAIN
from training.handwriting.stored import ink_of_sample, recogniser_of
from training.models import Run, TextSample
from visual.handwriting.characters import compare, letters
from visual.handwriting.differences import WELL_READ, mended, share_misread
from visual.handwriting.unread import a_words_worth, unread_ink
from visual.models import Diagnosis, Inspection

MOST_WITH_HEATMAPS = 300  # of each side, the worst


def inspect(progress: Progress, run: int) -> dict[str, Any]:
    row, inspections = Run.objects.select_related("dataset").get(pk=run), []
    worst: dict[int, list[tuple[float, int]]] = defaultdict(list)
    with explaining_lack_of_memory():
        recogniser = recogniser_of(row)
        samples = list(row.dataset.text_samples.filter(paragraph=recogniser.recipe.loss == "mdcc").order_by("pk"))
        for index, sample in enumerate(tracked(samples, progress, "Reading and aligning")):
            inspections.append(inspection := _inspect(recogniser, sample))
            heapq.heappush(worst[sample.side], (inspection.cer + inspection.facts["unread_ink"] / 50, index))
            if len(worst[sample.side]) > MOST_WITH_HEATMAPS:
                inspections[heapq.heappop(worst[sample.side])[1]].heat = {}
    _suspect_words(inspections)
    with transaction.atomic():
        Diagnosis.objects.filter(run=row).delete()
        diagnosis = Diagnosis.objects.create(run=row, epoch=len(row.epochs))
        for inspection in inspections:
            inspection.diagnosis = diagnosis
        Inspection.objects.bulk_create(inspections, 100)
    return {"diagnosis": diagnosis.pk, "url": diagnosis.get_absolute_url()}


def _inspect(recogniser: Recogniser, sample: TextSample) -> Inspection:
    recipe, alphabet, ink = recogniser.recipe, recogniser.alphabet, ink_of_sample(recogniser, sample)
    scores = recogniser.scores(ink)
    known = "".join(character for character in sample.text if character in alphabet + "\n")
    (rows, columns, _), needed = scores.shape, cells_needed(known)
    fits = needed[0] <= rows and needed[1] <= columns
    alignment = _aligned(recogniser, scores, encode(known, alphabet) if fits else [])
    grids = scores.softmax(2), alignment.probabilities[0]
    predicted, aligned = (recogniser.decode(grid, one_line=not sample.paragraph) for grid in grids)
    read, unread = as_text(predicted), unread_ink(ink, aligned, recipe.cell, recipe.line_height)
    facts = {
        "rows": rows,
        "columns": columns,
        "cell": [side * sample.line_height / recipe.line_height for side in recipe.cell],  # in the sample's pixels
        "mirrored": recogniser.right_to_left,
        "fits": fits,
        "cells_a_character": columns / max(map(len, sample.text.split("\n"))),
        "rows_a_line": recipe.line_height / recipe.cell[0],
        "unseen": sorted(set(sample.text) - set(known)),
        "aligned_text": as_text(aligned),
        "iterations": alignment.iterations,
        "converged": alignment.converged,
        "unread_ink": unread,
    }
    first, second = (grid.cpu().numpy() for grid in grids)
    heat = {
        "characters": compare(first, second, alphabet),
        "letters": [letters(first, alphabet), letters(second, alphabet)],
    }
    cer = character_error_rate([read], [sample.text])
    return Inspection(sample=sample, transcription=read, cer=cer, facts=facts, heat=heat)


def _suspect_words(inspections: list[Inspection]) -> None:
    limit = a_words_worth([each.facts["unread_ink"] for each in inspections])
    for each in inspections:
        truth, read = each.sample.text, each.transcription
        mending, left_unread = (
            mended(truth, read),
            each.facts["unread_ink"] >= limit and share_misread(truth, read) <= WELL_READ,
        )
        # In a sample that it has not learnt from, a network may simply fail to read a word.
        each.facts["word_at_fault"] = left_unread or (bool(mending) and each.sample.side == TRAIN)
        each.mended = mending if each.facts["word_at_fault"] else ""


def _aligned(recogniser: Recogniser, scores: Tensor, text: list[list[int]]) -> Alignment:
    """Just as in training."""
    recipe = recogniser.recipe
    if not any(text):
        nothing = torch.zeros_like(scores)
        nothing[..., GAP] = 1
        return Alignment(nothing[None], 0, True)
    if recipe.loss == "ctc":
        return Alignment(ctc_alignment(scores, text[0])[None], 1, True)
    return align(
        scores[None], [text], iterations=recipe.iterations, tolerance=recipe.tolerance, placement=recipe.placement
    )
