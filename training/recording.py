"""What every kind of run records while it trains: where it runs, and its last checkpoint."""

import platform
from importlib.metadata import version

from django.core.files.storage import default_storage

from glyphlab import files
from training.engine.checkpoints import Checkpoint
from training.engine.devices import describe_device
from training.models import Run

_LIBRARIES = ("glyphlab", "torch", "numpy", "pillow", "timm", "transformers")


def begin_record(run: Run, resumed: Checkpoint | None, device: str) -> None:
    run.epochs = run.epochs[: resumed.facts["epoch"]] if resumed else []
    run.environment = {"device": describe_device(device), "gpu": device != "cpu", "Python": platform.python_version()}
    run.environment |= {library: version(library) for library in _LIBRARIES}
    run.save(update_fields=["epochs", "environment"])


def last_checkpoint(run: Run) -> Checkpoint | None:
    try:
        return Checkpoint.load(files.read(run.checkpoint)) if run.checkpoint else None
    except FileNotFoundError:  # restored from a backup, during which the run replaced it
        return None


def keep_checkpoint(run: Run, checkpoint: Checkpoint | None) -> None:
    """In place of the one before."""
    old, project = run.checkpoint, run.dataset.project_id
    run.checkpoint = files.store(project, "checkpoints", ".safetensors", checkpoint.dump()) if checkpoint else ""
    run.save(update_fields=["checkpoint"])
    if old:
        default_storage.delete(old)
