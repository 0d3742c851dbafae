"""A worker's side of a job: claim it, run it in a fresh process, and record a crash."""

import signal
import threading

from django.db import close_old_connections

from glyphlab.jobs.running import claim, end
from glyphlab.models import Job
from glyphlab.processes import end_group, spawn

busy = threading.Lock()  # held while this worker has a job


def supervise(job_id: int) -> None:
    with busy:
        close_old_connections()
        if not (job := claim(job_id)):
            return
        # A fresh process: CUDA does not survive a fork, and the job's memory is returned when it ends.
        process = spawn("glyphlab.jobs", str(job.pk), str(job.attempt))
        status = process.wait()
        end_group(process)
        close_old_connections()
        killed = status == -signal.SIGKILL
        cause = "was killed, most likely for lack of memory" if killed else f"ended with status {status}"
        end(job, Job.State.FAILED, f"The job's process {cause}.")  # no effect where the job recorded its own end
