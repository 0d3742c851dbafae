"""Making jobs, waking workers for them, and calling them off."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone
from kombu.exceptions import KombuError

from glyphlab.errors import Refusal
from glyphlab.jobs.devices import gpu_queue
from glyphlab.models import Job, Project, Worker

logger = logging.getLogger(__name__)

# A request that waited for a broker that is down would keep a web thread from participants.
IMPATIENT = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}


def create_job(project: Project, title: str, function: str, /, queue: str = Job.Queue.SHORT, **arguments: Any) -> Job:
    """Record that `function(progress, **arguments)` is to run. Then `send` it to a worker, or `run_here`."""
    return Job.objects.create(project=project, title=title[:300], function=function, queue=queue, arguments=arguments)


def dotted_path(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def route(job: Job) -> str:
    """Training goes to workers with a GPU while any is alive. Once none is, the sweep sends it to the others."""
    has_gpu = job.queue == Job.Queue.TRAINING and Worker.alive().filter(queue=job.queue, gpu=True).exists()
    return gpu_queue(job.queue) if has_gpu else job.queue


def send(job: Job) -> None:
    def wake_a_worker() -> None:
        from glyphlab.celery import app, wake  # Celery is slow to import, and most commands never need it

        try:
            with app.connection_for_write(transport_options=IMPATIENT) as broker:
                wake.apply_async([job.pk], queue=route(job), connection=broker)
        except (KombuError, OSError) as error:
            logger.warning("The broker did not take job %s, which the sweep will send again: %s", job.pk, error)

    transaction.on_commit(wake_a_worker)


def cancel(job: Job) -> None:
    if job.active and job.must_finish:
        raise Refusal(f"“{job.title}” cannot be cancelled. It completes a change that is saved already.")
    row = Job.objects.filter(pk=job.pk)
    row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, touched_at=timezone.now())
    row.filter(state=Job.State.RUNNING).update(cancel_requested=True)
