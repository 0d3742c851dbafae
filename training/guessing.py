"""The latest run's five guesses for a glyph that someone has just cut.

A job would take seconds to start, and the web process never imports torch. So each web process keeps one helper, which
holds the model in memory, answers a line with a line, and ends when it has been idle or its parent is gone.
"""

import json
import logging
import os
import select
import subprocess
import sys
import threading
from base64 import b64decode, b64encode
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annotation.geometry import Box
    from annotation.models import Page
    from training.models import Run

logger = logging.getLogger(__name__)

ANSWER_SECONDS = 60  # the first answer waits for torch
IDLE_SECONDS = 600
_lock = threading.Lock()
_helper: subprocess.Popen[bytes] | None = None


def guessing_run(project_id: int) -> "Run | None":
    from training.models import Run

    runs = Run.objects.filter(dataset__project=project_id, dataset__of_text=False).exclude(file="")
    return runs.select_related("dataset").order_by("pk").last()


def guess(page: "Page", box: "Box") -> list[int]:
    from annotation.geometry import to_wkt
    from annotation.models import Glyph, Outline
    from training.cutting import crop_like

    if not (run := guessing_run(page.project_id)):
        return []
    crop = crop_like(run.dataset, Outline(glyph=Glyph(page=page), geometry=to_wkt(box.region), shape=Outline.Shape.BOX))
    labels = _ask({"model": run.file, "shape": crop.shape, "pixels": b64encode(crop.tobytes()).decode()})
    return [run.dataset.signs[label]["id"] for label in labels]


def _ask(question: dict[str, Any]) -> list[int]:
    """Guesses are only a help, so nobody queues for them, and a failure gives none."""
    global _helper
    if not _lock.acquire(timeout=2):
        return []
    try:
        if not _helper or _helper.poll() is not None:
            environment = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
            command = [sys.executable, "-P", "-m", __name__]
            _helper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert _helper.stdin and _helper.stdout
        try:
            _helper.stdin.write(json.dumps(question).encode() + b"\n")
            _helper.stdin.flush()
            answered = select.select([_helper.stdout], [], [], ANSWER_SECONDS)[0]
            return json.loads(_helper.stdout.readline() if answered else "")
        except (OSError, ValueError):
            logger.warning("The helper that guesses signs gave no answer")
            _helper.kill()
            _helper.wait()
            return []
    finally:
        _lock.release()


def _answer_questions() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "glyphlab.settings"
    import numpy as np

    from glyphlab import files
    from training.engine.classifier import Classifier
    from training.engine.devices import best_device
    from training.engine.metrics import likeliest

    load = lru_cache(maxsize=2)(lambda name: Classifier.load(files.read(name), best_device()))
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        question = json.loads(line)
        crop = np.frombuffer(bytearray(b64decode(question["pixels"])), np.uint8).reshape(question["shape"])
        [probabilities] = load(question["model"]).probabilities([crop])
        print(json.dumps([label for label, _ in likeliest(probabilities)]), flush=True)


if __name__ == "__main__":
    _answer_questions()
