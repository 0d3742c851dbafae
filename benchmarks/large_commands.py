"""Runs every command against the large project. Unlike the requests, these leave what they make."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import get_commands
from django.db import connection
from PIL import Image

from annotation.exporting import FORMATS
from glyphlab.models import Project

# One epoch is enough, as the next would take no longer.
COMMANDS = [
    "signin",
    "token --project {project}",
    "doctor",
    "import glyph.png --project {project}",
    *(f"export --project {{project}} --format {name} --out exported-{name}" for name in FORMATS),
    "predict 1 glyph.png",
    "predict 2 --all",
    "train --project {project} --dataset 1 --recipe one-epoch.toml",
    "explain 1 --limit 100 --out heatmaps",
    "train --project {project} --queue",
    "backup backup.zip",
    "restore backup.zip",
    "rehearse --project {project}",
]


def time_commands(project: Project, wanted: re.Pattern[str]) -> dict[str, Any]:
    known = {name for name, app in get_commands().items() if app in settings.GLYPHLAB_APPS}
    report: dict[str, Any] = {"not_timed": sorted(known - {command.split()[0] for command in COMMANDS})}
    connection.close()
    with tempfile.TemporaryDirectory() as folder:
        Image.effect_noise((64, 64), 50).save(Path(folder, "glyph.png"))
        Path(folder, "one-epoch.toml").write_text("epochs = 1\n")
        for command in filter(wanted.search, COMMANDS):
            report[command] = _timed(command.format(project=project.slug).split(), folder)
            print(command, report[command], file=sys.stderr)
    return report


def _timed(words: list[str], folder: str) -> dict[str, Any]:
    environment = dict(os.environ)
    if words[0] == "restore":  # into a new, embedded installation
        environment |= {"GLYPHLAB_HOME": f"{folder}/restored", "DATABASE_URL": "", "REDIS_URL": ""}
    line, began = [sys.executable, "-m", "glyphlab", *words, "--json"], time.monotonic()
    with subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    return {
        "seconds": round(time.monotonic() - began, 1),
        "cpu_seconds": round(used.ru_utime + used.ru_stime, 1),  # without the database server's
        "peak_mb": used.ru_maxrss // 1024,
        "status": os.waitstatus_to_exitcode(status),
    }
