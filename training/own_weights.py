"""Weights in a folder reach workers on other hosts through the file store."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import default_storage

from training.engine.hub import fetch_weights
from training.engine.recipes import Recipe
from training.models import Run


def stored_weights(run: Run) -> str:
    """The name of their copy, or "" where the run needs none. All runs from the same weights share one."""
    source = run.recipe.get("weights", "")
    if not settings.REDIS_URL or not Path(source).is_absolute():  # without Redis, every worker is on this host
        return ""
    if run.job and (copy := run.job.arguments.get("weights")):
        return copy
    path = fetch_weights(source)
    identity = hashlib.sha256(f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}".encode()).hexdigest()
    name = f"{run.dataset.project_id}/weights/{identity}.safetensors"
    if not default_storage.exists(name):
        with path.open("rb") as file:
            default_storage.save(name, File(file))
    return name


@contextmanager
def with_stored_weights(recipe: Recipe, name: str) -> Iterator[Recipe]:
    if not name:
        yield recipe
        return
    with default_storage.open(name) as stored, NamedTemporaryFile(suffix=".safetensors") as copy:
        shutil.copyfileobj(stored, copy)
        copy.flush()
        yield replace(recipe, weights=copy.name)
