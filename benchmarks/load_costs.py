"""What a load costs the server, and a training to run beside it."""

import os
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from django.db import connection
from services import wait_for

PARTS = {"glyphlab.web": "web", "multiprocessing-fork": "web", "postgres": "postgresql", "glyphlab.jobs": "training"}


def cpu_seconds() -> Counter[str]:
    """So far, of this process's descendants."""
    used: Counter[str] = Counter()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            for part in (part for word, part in PARTS.items() if word in " ".join(process.cmdline())):
                used[part] += sum(process.cpu_times()[:2])
    return used


def flush_ms() -> float:
    """How long the disk takes to make a small write durable, which every commit waits for."""
    times = []
    with tempfile.TemporaryFile(buffering=0) as file:
        for _ in range(100):
            began = time.monotonic()
            os.pwrite(file.fileno(), bytes(8192), 0)
            os.fdatasync(file.fileno())
            times.append(time.monotonic() - began)
    return round(1000 * statistics.median(times), 2)


def seconds_in_transactions() -> float:
    """So far, on PostgreSQL. With one client nobody waits, so it bounds how long the campaign's lock was held."""
    with connection.cursor() as cursor:
        times = "active_time + idle_in_transaction_time"
        cursor.execute(f"SELECT {times} FROM pg_stat_database WHERE datname = current_database()")
        return cursor.fetchone()[0] / 1000


@contextmanager
def training_meanwhile(project: Any) -> Iterator[None]:
    """The default recipe, on a worker of the same server, from before the load begins until after it ends."""
    from glyphlab.jobs.queueing import send
    from glyphlab.jobs.running import run_here
    from training.datasets import Selection, plan_dataset
    from training.engine.recipes import Recipe
    from training.runs import plan_run

    dataset = project.datasets.get(pk=run_here(plan_dataset(project, "Beside the crowd", Selection()))["dataset"])
    run, job = plan_run(dataset, Recipe(epochs=1000), 0)
    send(job)
    wait_for("the first epoch", lambda: dataset.runs.get(pk=run.pk).epochs)
    yield
    job.refresh_from_db()
    assert job.state == "running", f"the training is {job.state}: {job.message}"
