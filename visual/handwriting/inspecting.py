"""The job that reads every sample of a run's dataset, and aligns its truth beside that. It imports torch."""

from typing import Any

import numpy as np
import torch
from django.db import transaction

from glyphlab.progress import Progress, part, tracked
from training.engine.devices import explaining_lack_of_memory
from training.engine.handwriting.alignment import align
from training.engine.handwriting.decoding import as_text
from training.engine.handwriting.losses import ctc_alignment
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import GAP, cells_needed, character_error_rate, encode
from training.handwriting.stored import ink_of_sample, recogniser_of
from training.models import Run, TextSample
from visual.handwriting.characters import compare, letters
from visual.handwriting.differences import mended
from visual.models import Diagnosis, Inspection

MOST_ALIGNED = 300  # of each side, the worst


def inspect(progress: Progress, run: int) -> dict[str, Any]:
    row = Run.objects.select_related("dataset").get(pk=run)
    with explaining_lack_of_memory():
        recogniser = recogniser_of(row)
        one_line = recogniser.recipe.loss == "ctc"
        samples = list(row.dataset.text_samples.filter(paragraph=not one_line))
        inspections = [_read(recogniser, each) for each in tracked(samples, part(progress, 0, 0.3), "Reading")]
        ranked = sorted(inspections, key=lambda each: (not each.mended, -each.cer))
        worst = [each for side in range(3) for each in [i for i in ranked if i.sample.side == side][:MOST_ALIGNED]]
        for inspection in tracked(worst, part(progress, 0.3, 1), "Aligning"):
            _look_closer(recogniser, inspection)
    with transaction.atomic():
        Diagnosis.objects.filter(run=row).delete()
        diagnosis = Diagnosis.objects.create(run=row, epoch=len(row.epochs))
        for inspection in inspections:
            inspection.diagnosis = diagnosis
        Inspection.objects.bulk_create(inspections, 100)
    return {"diagnosis": diagnosis.pk, "url": diagnosis.get_absolute_url()}


def _read(recogniser: Recogniser, sample: TextSample) -> Inspection:
    text = as_text(recogniser.read(ink_of_sample(recogniser, sample), one_line=not sample.paragraph))
    cer = character_error_rate([text], [sample.text])
    return Inspection(sample=sample, transcription=text, cer=cer, mended=mended(sample.text, text))


def _look_closer(recogniser: Recogniser, inspection: Inspection) -> None:
    sample, recipe, alphabet = inspection.sample, recogniser.recipe, recogniser.alphabet
    scores = recogniser.scores(ink_of_sample(recogniser, sample))
    known = "".join(each for each in sample.text if each in alphabet + "\n")
    (rows, columns, _), needed, text = scores.shape, cells_needed(known), encode(known, alphabet)
    fits = needed[0] <= rows and needed[1] <= columns
    aligned, iterations, change, converged = torch.zeros_like(scores), 0, 0.0, True
    aligned[..., GAP] = 1
    if fits and any(text) and sample.paragraph:
        settings = {"tolerance": recipe.tolerance, "placement": recipe.placement}
        found = align(scores[None], [text], iterations=recipe.iterations, **settings)
        aligned, iterations, change, converged = found.probabilities[0], found.iterations, found.change, found.converged
    elif fits and any(text):
        aligned = ctc_alignment(scores, text[0])
    scale = sample.line_height / recipe.line_height
    inspection.facts = {
        "rows": rows,
        "columns": columns,
        "cell": [side * scale for side in recipe.cell],  # in the sample's pixels
        "mirrored": recogniser.right_to_left,
        "fits": fits,
        "cells_a_character": columns / max(map(len, sample.text.split("\n"))),
        "rows_a_line": recipe.line_height / recipe.cell[0],
        "unseen": sorted(set(sample.text) - set(known)),
        "aligned_text": as_text(recogniser.decode(aligned, one_line=not sample.paragraph)),
        "iterations": iterations,
        "change": change,
        "converged": converged,
    }
    grids: list[np.ndarray] = [scores.softmax(2).cpu().numpy(), aligned.cpu().numpy()]
    inspection.heat = {
        "characters": compare(grids[0], grids[1], alphabet),
        "letters": [letters(g, alphabet) for g in grids],
    }
