"""What the training benchmarks share: whole commands, timed in a throwaway home."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any


def timed(*arguments: Any, home: Path | None = None) -> dict[str, Any]:
    """Run Python with these arguments. Returns the JSON that it prints, with its seconds and peak memory."""
    began, environment = time.monotonic(), os.environ | ({"GLYPHLAB_HOME": str(home)} if home else {})
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, arguments))}")
    used = {"cpu_seconds": usage.ru_utime + usage.ru_stime, "megabytes": usage.ru_maxrss / 1024}
    return json.loads(output) | {"seconds": time.monotonic() - began} | used


def glyphlab(home: Path, *arguments: Any) -> dict[str, Any]:
    return timed("-m", "glyphlab", *arguments, "--json", home=home)


def stored_file(home: Path, table: str, number: int) -> Path:
    """Of a "dataset" or a "run"."""
    with closing(sqlite3.connect(home / "glyphlab.sqlite3")) as database:
        return (
            home / "media" / database.execute(f"SELECT file FROM training_{table} WHERE id = ?", [number]).fetchone()[0]
        )
