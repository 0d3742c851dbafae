"""Claiming a job and running it in this process, with a heartbeat."""

import logging
import threading
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from glyphlab.errors import Refusal
from glyphlab.models import Job
from glyphlab.progress import Progress, silent

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1


class Cancelled(Exception):
    pass


def claim(job_id: int) -> Job | None:
    """Take a queued job. Of all who are woken for it, one gets it."""
    queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if job := queued.first():
        now = timezone.now()
        changes = {"state": Job.State.RUNNING, "started_at": now, "touched_at": now, "fraction": 0}
        if queued.filter(attempt=job.attempt).update(attempt=job.attempt + 1, **changes):
            job.refresh_from_db()
            return job
    return None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt still holds it."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def end(job: Job, state: str, message: str = "", **fields: Any) -> None:
    held(job).update(state=state, message=message, touched_at=timezone.now(), **fields)


def execute(job: Job, progress: Progress = silent) -> None:
    """Run a claimed job to one of its ends."""
    heart = Heart(job, progress)
    heart.start()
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
        end(job, Job.State.FAILED, f"Unexpected {type(error).__name__}: {error}")
    finally:
        heart.stopped.set()
        heart.join()


def run_here(job: Job, progress: Progress = silent) -> dict[str, Any]:
    """Run a job at once, for a command. Returns its result."""
    if not (claimed := claim(job.pk)):
        raise Refusal(f"“{job.title}” was taken by a worker, or cancelled.")
    execute(claimed, progress)
    job.refresh_from_db()
    if not job.done:
        raise Refusal(job.message or f"“{job.title}” was cancelled.")
    return job.result


class Heart(threading.Thread):
    """Writes the job's progress once a second, and learns in the same step whether it should stop."""

    def __init__(self, job: Job, progress: Progress) -> None:
        super().__init__(daemon=True)
        self.job, self.progress = job, progress
        self.stopped = threading.Event()
        self.called_off = False

    def report(self, fraction: float, message: str) -> None:
        if self.called_off:
            raise Cancelled
        self.job.fraction, self.job.message = fraction, message
        self.progress(fraction, message)

    def run(self) -> None:
        while not self.stopped.wait(HEARTBEAT_SECONDS):
            wanted = held(self.job).filter(cancel_requested=False)
            try:
                if not wanted.update(fraction=self.job.fraction, message=self.job.message, touched_at=timezone.now()):
                    self.called_off = True
            except DatabaseError:
                connection.close()  # the next beat connects again
        connection.close()
