"""Claiming a job and running it in this process, with a heartbeat.

Times are the database's, so that a worker whose clock is wrong is not taken for dead.
"""

import errno
import logging
import threading
import time
from contextvars import ContextVar
from typing import Any

from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from glyphlab.errors import Refusal
from glyphlab.jobs.outages import OUTAGE, patiently
from glyphlab.models import Job
from glyphlab.progress import Progress, silent

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
MAX_ATTEMPTS = 3
WORKER_VANISHED = f"Its worker vanished {MAX_ATTEMPTS} times."
_executing: ContextVar[Job | None] = ContextVar("job", default=None)


class Cancelled(Exception):
    pass


def claim(job_id: int) -> Job | None:
    """Take a queued job. Of all who are woken for it, one gets it."""
    queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if job := queued.first():
        changes = {"state": Job.State.RUNNING, "started_at": Now(), "touched_at": Now(), "fraction": 0}
        if queued.filter(attempt=job.attempt).update(attempt=job.attempt + 1, **changes):
            job.refresh_from_db()
            return job
    return None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt still holds it."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def end(job: Job, state: str, message: str = "", **fields: Any) -> None:
    patiently(lambda: held(job).update(state=state, message=message, touched_at=Now(), **fields))


def finished(result: dict[str, Any]) -> dict[str, Any]:
    """For the end of the transaction that saves a job's work, so that its work and its end are kept or lost together.

    Otherwise a job that was cut off between the two would run again, and make a second dataset or campaign.
    """
    done = {"state": Job.State.DONE, "message": "", "fraction": 1, "result": result, "touched_at": Now()}
    if (job := _executing.get()) and not held(job).filter(cancel_requested=False).update(**done):
        raise Cancelled  # or another attempt has it now
    return result


def give_back(running: QuerySet[Job], reason: str) -> None:
    """Queue interrupted jobs again. Those that have had all their attempts fail, with this reason."""
    running.filter(cancel_requested=True).update(state=Job.State.CANCELLED, message="")
    running.filter(attempt__gte=MAX_ATTEMPTS).update(state=Job.State.FAILED, message=reason)
    running.update(state=Job.State.QUEUED, message="")


def execute(job: Job, progress: Progress = silent, *, may_repeat: bool = False) -> None:
    """Run a claimed job to one of its ends, or back into the queue if it loses the database and `may_repeat`."""
    heart = Heart(job, progress)
    heart.start()
    earlier = _executing.set(job)
    try:
        result = import_string(job.function)(heart.report, **job.arguments)
        end(job, Job.State.DONE, fraction=1, result=result or {})
    except Cancelled:
        end(job, Job.State.CANCELLED)
    except KeyboardInterrupt:
        end(job, Job.State.CANCELLED)
        raise
    except Refusal as refusal:
        end(job, Job.State.FAILED, str(refusal))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        reason = _reason(error)
        if may_repeat and isinstance(error, OUTAGE):
            patiently(lambda: give_back(held(job), reason))
        else:
            end(job, Job.State.FAILED, reason)
    finally:
        _executing.reset(earlier)
        heart.stopped.set()
        heart.join()


def _reason(error: Exception) -> str:
    if isinstance(error, OUTAGE):
        return f"The database could not be used: {error}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The worker's disk is full. Make room on it, and try again."
    return f"Unexpected {type(error).__name__}: {error}"


def run_here(job: Job, progress: Progress = silent) -> dict[str, Any]:
    """Run a job at once, for a command. Returns its result."""
    if not (claimed := claim(job.pk)):
        raise Refusal(f"“{job.title}” was taken by a worker, or cancelled.")
    execute(claimed, progress)
    job.refresh_from_db()
    if not job.done:
        raise Refusal(job.message or f"“{job.title}” was cancelled.")
    return job.result


def see_through(jobs: QuerySet[Job]) -> None:
    """Returns once they have ended. Those that no worker has taken yet are run here."""
    for job in jobs.order_by("pk"):
        while jobs.filter(pk=job.pk, state__in=Job.ACTIVE).exists():
            if claimed := claim(job.pk):
                execute(claimed)
            else:
                time.sleep(0.2)


class Heart(threading.Thread):
    """Writes the job's progress once a second, and learns in the same step whether it should stop."""

    def __init__(self, job: Job, progress: Progress) -> None:
        super().__init__(daemon=True)
        self.job, self.progress = job, progress
        self.stopped = threading.Event()
        self.called_off = self.missed_a_beat = False

    def report(self, fraction: float, message: str) -> None:
        if self.called_off:
            raise Cancelled
        if self.missed_a_beat:  # the job's own connection is broken too, so it waits here for a new one
            self.missed_a_beat = False
            patiently(held(self.job).exists)
        self.job.fraction, self.job.message = fraction, message
        self.progress(fraction, message)

    def run(self) -> None:
        while not self.stopped.wait(HEARTBEAT_SECONDS):
            wanted = held(self.job).filter(cancel_requested=False)
            try:
                if not wanted.update(fraction=self.job.fraction, message=self.job.message, touched_at=Now()):
                    self.called_off = True
            except Error:
                self.missed_a_beat = True
                connection.close()  # the next beat connects again
        connection.close()
