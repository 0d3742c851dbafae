"""A worker's side of a job: claim it, run it in a fresh process, and record a crash."""

import signal

from django.db import close_old_connections

from glyphlab.jobs.running import claim, end
from glyphlab.models import Job
from glyphlab.processes import spawn


def supervise(job_id: int) -> None:
    close_old_connections()
    if not (job := claim(job_id)):
        return
    # A fresh process: CUDA does not survive a fork, and the job's memory is returned when it ends.
    process = spawn("glyphlab.jobs", str(job.pk))
    status = process.wait()
    close_old_connections()
    cause = "was killed, most likely for lack of memory" if status == -signal.SIGKILL else f"ended with status {status}"
    end(job, Job.State.FAILED, f"The job's process {cause}.")  # no effect where the job recorded its own end
