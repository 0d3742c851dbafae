"""What every worker does now and then: show a sign of life, and pick up what was dropped."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import close_old_connections
from django.utils import timezone

from glyphlab.jobs.devices import cpu_name
from glyphlab.jobs.queueing import send
from glyphlab.models import Job, Worker

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 15
SILENCE = timedelta(seconds=45)
MAX_ATTEMPTS = 3


def sweep_jobs() -> None:
    now = timezone.now()
    silent = Job.objects.filter(touched_at__lt=now - SILENCE)
    orphans = silent.filter(state=Job.State.RUNNING)
    orphans.filter(cancel_requested=True).update(state=Job.State.CANCELLED, message="")
    reason = f"Its worker vanished {MAX_ATTEMPTS} times."
    orphans.filter(attempt__gte=MAX_ATTEMPTS).update(state=Job.State.FAILED, message=reason)
    orphans.update(state=Job.State.QUEUED, message="")
    for job in silent.filter(state=Job.State.QUEUED).order_by("pk"):
        if silent.filter(pk=job.pk).update(touched_at=now):
            send(job)


# Higher apps add their own periodic work in ready().
chores: list[Callable[[], None]] = [sweep_jobs]


def sweep_forever(name: str, queues: list[str], gpu: str = "") -> None:
    def show_life() -> None:
        facts = {"seen_at": timezone.now(), "device": gpu or cpu_name(), "gpu": bool(gpu)}
        for queue in queues:
            Worker.objects.update_or_create(name=name, queue=queue, defaults=facts)

    while True:
        for chore in (show_life, *chores):
            close_old_connections()
            try:
                chore()
            except Exception:
                logger.exception("A periodic chore failed, and will be tried again")
        time.sleep(SWEEP_SECONDS)
