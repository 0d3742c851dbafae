"""The job that trains a run and tests it."""

import time
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db import transaction

from glyphlab import files
from glyphlab.progress import Progress, part
from training.durations import reference_seconds
from training.engine.calibration import calibration_error
from training.engine.checkpoints import Checkpoint
from training.engine.classifier import Classifier
from training.engine.devices import best_device, explaining_lack_of_memory
from training.engine.loop import Epoch, train
from training.engine.metrics import intervals, score
from training.engine.recipes import Recipe
from training.engine.samples import TEST, Samples
from training.engine.sampling import oversample
from training.models import Prediction, Run
from training.own_weights import with_stored_weights
from training.predictions import as_prediction
from training.recording import begin_record, keep_checkpoint, last_checkpoint
from training.stored import classifier_of, samples_of


def fit(progress: Progress, run: int, weights: str = "") -> dict[str, Any]:
    row, began = Run.objects.select_related("dataset", "earlier").get(pk=run), time.monotonic()
    if not row.file:  # a worker may have died between saving the model and recording the job's end
        with explaining_lack_of_memory(), with_stored_weights(Recipe(**row.recipe), weights) as recipe:
            resumed = last_checkpoint(row)
            samples = samples_of(row.dataset)
            classifier = _train(row, recipe, samples, resumed, part(progress, 0, 0.95))
            predictions = _test(row, samples.side(TEST), classifier, part(progress, 0.95, 1))
        if not resumed:
            expected = reference_seconds(recipe, row.dataset.signs, row.dataset.masked, len(row.epochs))
            row.pace = (time.monotonic() - began) / expected
        row.environment["size"] = classifier.framing.size
        row.file = files.store(row.dataset.project_id, "models", ".safetensors", classifier.dump())
        with transaction.atomic():
            row.save(update_fields=["scores", "file", "pace", "environment"])
            Prediction.objects.bulk_create(predictions, 2000, ignore_conflicts=True)
        keep_checkpoint(row, None)
    return {"run": run, **row.scores, "url": row.get_absolute_url()}


def _train(row: Run, recipe: Recipe, samples: Samples, resumed: Checkpoint | None, progress: Progress) -> Classifier:
    device = best_device()
    begin_record(row, resumed, device)

    def record(fraction: float, epoch: Epoch | None) -> None:
        if epoch:
            row.epochs.append(asdict(epoch))
            row.save(update_fields=["epochs"])
        preparing = not row.epochs and (recipe.learns_from_vectors or not fraction)
        progress(fraction, "Preparing the glyphs" if preparing else f"Epoch {len(row.epochs) + (not epoch)}")

    earlier, keep = classifier_of(row.earlier) if row.earlier else None, partial(keep_checkpoint, row)
    return train(
        samples, recipe, seed=row.seed, device=device, progress=record, earlier=earlier, keep=keep, resume=resumed
    )


def _test(row: Run, test: Samples, classifier: Classifier, progress: Progress) -> list[Prediction]:
    """Sets the run's scores, and returns what it made of each test glyph."""
    probabilities = classifier.probabilities(test.crops, lambda done: progress(done, "Testing"))
    row.scores = asdict(score(probabilities, test.labels))
    row.scores["intervals"] = intervals(probabilities, test.labels)
    row.scores["calibration_error"] = calibration_error(probabilities, test.labels)
    if each := row.recipe["test_samples_a_sign"]:
        even = oversample(test, each, row.seed)
        guesses = classifier.probabilities(even.crops, lambda done: progress(done, "Testing on oversampled glyphs"))
        row.scores["oversampled_top1"] = score(guesses, even.labels).top1
    tested = row.dataset.samples.filter(side=TEST).order_by("index").values_list("outline", "pk")
    return [as_prediction(row, guess, *keys) for guess, keys in zip(probabilities, tested, strict=True)]
