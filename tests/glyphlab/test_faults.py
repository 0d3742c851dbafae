"""The short, seeded version of benchmarks/faults.py."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "faults.py"
EVERYWHERE = {"web-process", "web-server", "worker", "training", "broker", "twice", "full-store"}


def test_nothing_is_lost_doubled_or_left_hanging_on_either_set_up(tmp_path):
    if not (shutil.which("unshare") and shutil.which("redis-server") and Path("/usr/lib/postgresql").exists()):
        pytest.skip("it takes Linux's unshare, PostgreSQL's server and Redis's")
    # A lost host is left to the full run, as its jobs wait 45 s to be missed.
    options = ["--faults", "0", "--judgments", "400", "--seed", "1", "--skip", "host", "--logs", tmp_path]
    run = subprocess.run([sys.executable, BENCHMARK, *options], capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stdout + run.stderr

    report = json.loads(run.stdout)
    assert set(report["embedded"]["faults"]) == EVERYWHERE | {"full-database"}
    assert set(report["production"]["faults"]) == EVERYWHERE | {"postgresql"}
    for each in report.values():
        assert each["judgments"] >= 400 and each["judgments_while_broker_down"] >= 50
        assert each["requests_repeated"] and each["planted_errors_caught"] == 9
