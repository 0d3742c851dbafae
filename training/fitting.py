"""The job that trains a run and tests it."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from glyphlab import files
from glyphlab.progress import Progress
from training.engine.devices import best_device, describe_device
from training.engine.loop import Epoch, train
from training.engine.metrics import score
from training.engine.recipes import Recipe
from training.engine.samples import TEST, load_samples
from training.models import Run


def fit(progress: Progress, run: int) -> dict[str, Any]:
    row = Run.objects.select_related("dataset").get(pk=run)
    samples, device = load_samples(files.read(row.dataset.file)), best_device()
    versions = {"Python": platform.python_version(), "Glyphlab": version("glyphlab"), "torch": version("torch")}
    row.epochs, row.environment = [], {"device": describe_device(device), **versions}
    row.save(update_fields=["epochs", "environment"])

    def record(fraction: float, epoch: Epoch | None) -> None:
        if epoch:
            row.epochs.append(asdict(epoch))
            row.save(update_fields=["epochs"])
        progress(0.98 * fraction, f"Epoch {len(row.epochs) + (not epoch)}")

    classifier = train(samples, Recipe(**row.recipe), seed=row.seed, device=device, progress=record)
    progress(0.98, "Testing")
    test = samples.side(TEST)
    row.scores = asdict(score(classifier.probabilities(test.crops), test.labels))
    row.file = files.store(row.dataset.project_id, "models", ".safetensors", classifier.dump())
    row.save(update_fields=["scores", "file"])
    return {"run": run, **row.scores, "url": row.get_absolute_url()}
