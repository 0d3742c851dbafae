"""What every worker does now and then: show a sign of life, and pick up what was dropped."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from datetime import timedelta

from django.db import close_old_connections
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from glyphlab.jobs.devices import cpu_name, gpu_queue
from glyphlab.jobs.queueing import route, send
from glyphlab.jobs.running import WORKER_VANISHED, give_back
from glyphlab.jobs.supervising import busy
from glyphlab.models import Job, Worker

logger = logging.getLogger(__name__)

CHORE_SECONDS = 15
SWEEP_SECONDS = 3
SILENCE = timedelta(seconds=45)
MOST_SENT_AGAIN = 20
MOST_REPEATS = 1000

# Higher apps add their own periodic work in ready().
chores: list[Callable[[], None]] = []


def _orphans() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, touched_at__lt=Now() - SILENCE)


def sweep_jobs(grace_seconds: float = 0) -> None:
    """A heart is also silent while the database is away, or while a long transaction holds SQLite's one write lock."""
    if _orphans().exists():  # reading first spares SQLite a write lock
        _orphans().update(attempt=F("attempt"))  # changes nothing, and returns once hearts can write again
        time.sleep(grace_seconds)
        give_back(_orphans(), WORKER_VANISHED)


def repeat_failed() -> None:
    """Those that must finish go on being tried, as their change would otherwise stay half done."""
    failed = Job.objects.filter(state=Job.State.FAILED, function__in=Job.MUST_FINISH, attempt__lt=MOST_REPEATS)
    if (due := failed.filter(touched_at__lt=Now() - SILENCE)).exists():
        due.update(state=Job.State.QUEUED, message="")


def send_again(queues: Collection[str], listening: Collection[str]) -> None:
    """For an idle worker: a job that waits for it has lost its message.

    A busy one sends nothing, or a long training would bury the broker in messages for all the runs behind it.
    """
    waiting = Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=Now() - timedelta(seconds=SWEEP_SECONDS))
    for queue in queues:
        for job in waiting.filter(queue=queue).defer("arguments").order_by("pk")[:MOST_SENT_AGAIN]:
            if route(job) in listening and waiting.filter(pk=job.pk).update(touched_at=Now()):
                send(job)


def sweep_forever(name: str, queues: list[str], gpu: str = "") -> None:
    def show_life() -> None:
        facts = {"seen_at": Now(), "device": gpu or cpu_name(), "gpu": bool(gpu)}
        for queue in queues:
            Worker.objects.update_or_create(name=name, queue=queue, defaults=facts)

    def sweep() -> None:
        sweep_jobs(grace_seconds=SWEEP_SECONDS)
        if not busy.locked():
            send_again(queues, [*queues, *(map(gpu_queue, queues) if gpu else [])])

    # Apart, so that a slow chore holds up no job.
    threading.Thread(target=_repeat, args=(SWEEP_SECONDS, sweep), daemon=True).start()
    _repeat(CHORE_SECONDS, show_life, repeat_failed, *chores)


def _repeat(seconds: float, *steps: Callable[[], None]) -> None:
    while True:
        for step in steps:
            try:
                close_old_connections()
                step()
            except Exception:
                logger.exception("A periodic chore failed, and will be tried again")
        time.sleep(seconds)
