"""The job that trains a recogniser and tests it."""

from dataclasses import asdict
from typing import Any

import torch

from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.progress import Progress, part, tracked
from training.engine.devices import best_device, explaining_lack_of_memory
from training.engine.handwriting.decoding import as_text
from training.engine.handwriting.loop import Passage, Phase, train
from training.engine.handwriting.recipes import TextRecipe
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import (
    alphabet_of,
    cells_needed,
    character_error_rate,
    runs_right_to_left,
    word_error_rate,
)
from training.engine.samples import TEST, TRAIN, VALIDATION
from training.handwriting.describing import first_few
from training.handwriting.stored import ink_of_sample, recogniser_of
from training.models import Run
from training.recording import begin_record, keep_checkpoint, last_checkpoint


def fit(progress: Progress, run: int) -> dict[str, Any]:
    row = Run.objects.select_related("dataset", "earlier").get(pk=run)
    if not row.file:  # a worker may have died between saving the model and recording the job's end
        with explaining_lack_of_memory():
            recogniser = _starting_recogniser(row)
            _train(row, recogniser, part(progress, 0, 0.98))
            row.scores = _test(row, recogniser, part(progress, 0.98, 1))
        row.file = files.store(row.dataset.project_id, "models", ".safetensors", recogniser.dump())
        row.save(update_fields=["scores", "file"])
        keep_checkpoint(row, None)
    return {"run": run, **row.scores, "url": row.get_absolute_url()}


def _starting_recogniser(row: Run) -> Recogniser:
    texts = list(row.dataset.text_samples.filter(side=TRAIN).values_list("text", flat=True))
    torch.manual_seed(row.seed)
    recogniser = Recogniser(TextRecipe(**row.recipe), alphabet_of(texts), runs_right_to_left(texts), best_device())
    if row.earlier:
        recogniser.network.load_state_dict(recogniser_of(row.earlier).network.state_dict())
    return recogniser


def _train(row: Run, recogniser: Recogniser, progress: Progress) -> None:
    resumed = last_checkpoint(row)
    begin_record(row, resumed, recogniser.device)
    plan = [("ctc", row.recipe["pretraining_epochs"]), (row.recipe["loss"], row.recipe["epochs"])]
    phases = [_phase(row, recogniser, loss, epochs, progress) for loss, epochs in plan if epochs]
    total = sum(phase.epochs for phase in phases)

    def report(done: float) -> None:
        progress(done, f"Epoch {len(row.epochs) + 1} of {total}")

    for epoch, checkpoint in train(recogniser, phases, seed=row.seed, progress=report, resume=resumed):
        row.epochs.append(asdict(epoch))
        row.save(update_fields=["epochs"])
        keep_checkpoint(row, checkpoint)


def _phase(row: Run, recogniser: Recogniser, loss: str, epochs: int, progress: Progress) -> Phase:
    sides: dict[int, list[Passage]] = {TRAIN: [], VALIDATION: [], TEST: []}
    left_out, unreadable = [], []
    for sample in row.dataset.text_samples.filter(paragraph=loss == "mdcc").order_by("pk"):
        progress(0, "Preparing the samples")
        ink = ink_of_sample(recogniser, sample)
        (rows, columns), grid = cells_needed(sample.text), recogniser.grid_of(ink)
        if rows > grid[0] or columns > grid[1]:
            told = f"{sample.name} (needs {columns} × {rows} cells, has {grid[1]} × {grid[0]})"
            if sample.side == TRAIN:
                left_out.append(told)
                continue
            unreadable.append(told)
        sides[sample.side].append(Passage(ink, sample.text))
    advice = "If the transcriptions are right, choose smaller cells or a greater line height."
    if len(left_out) > len(sides[TRAIN]):
        raise Refusal(f"Most texts are too long for the output grid: {first_few(left_out, 3)}. {advice}")
    for outcome, names in (("Left out", left_out), ("Sure to be misread", unreadable)):
        if (
            names
            and (note := f"{outcome}, as too long for the output grid: {first_few(names)}. {advice}") not in row.notes
        ):
            row.notes.append(note)
            row.save(update_fields=["notes"])
    return Phase(loss, epochs, sides[TRAIN], sides[VALIDATION])


def _test(row: Run, recogniser: Recogniser, progress: Progress) -> dict[str, Any]:
    one_line = row.recipe["loss"] == "ctc"
    samples = list(row.dataset.text_samples.filter(paragraph=not one_line, side=TEST))
    read = [
        as_text(recogniser.read(ink_of_sample(recogniser, sample), one_line=one_line))
        for sample in tracked(samples, progress, "Testing")
    ]
    truths = [sample.text for sample in samples]
    return {"cer": character_error_rate(read, truths), "wer": word_error_rate(read, truths), "tested": len(samples)}
