"""A worker's side of a job: claim it, run it in a fresh process, and record a crash."""

import signal
import threading
from contextlib import suppress
from subprocess import Popen, TimeoutExpired

from django.db import Error, close_old_connections, connection
from django.db.models.functions import Now

from glyphlab.jobs.running import claim, end, held
from glyphlab.models import Job
from glyphlab.processes import end_group, spawn

VOUCH_SECONDS = 5
busy = threading.Lock()  # held while this worker has a job


def supervise(job_id: int) -> None:
    with busy:
        close_old_connections()
        if not (job := claim(job_id)):
            return
        # A fresh process: CUDA does not survive a fork, and the job's memory is returned when it ends.
        process = spawn("glyphlab.jobs", str(job.pk), str(job.attempt))
        status = _watch(job, process)
        end_group(process)
        close_old_connections()
        killed = status == -signal.SIGKILL
        cause = "was killed, most likely for lack of memory" if killed else f"ended with status {status}"
        end(job, Job.State.FAILED, f"The job's process {cause}.")  # no effect where the job recorded its own end


def _watch(job: Job, process: Popen[bytes]) -> int:
    """Vouches for the process while it lives. On a crowded host, it may be too starved to beat its own heart."""
    while True:
        with suppress(TimeoutExpired):
            return process.wait(VOUCH_SECONDS)
        try:
            held(job).update(touched_at=Now())
        except Error:
            connection.close()
