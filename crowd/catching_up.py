"""Bringing grades, participants and items into line with a researcher's change, without holding up the crowd."""

import time
from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.utils.module_loading import import_string

from crowd.locking import locked
from crowd.models import Campaign
from glyphlab.jobs.queueing import create_job, dotted_path, send
from glyphlab.models import Job
from glyphlab.progress import Progress, tracked

FUNCTION = f"{__name__}.work_through"
BATCHES_AT_ONCE = 6
PAUSE_SECONDS = 0.01  # in which those who wait for the lock get it

# Takes the locked campaign and some of the keys. It goes by how things stand, so it may be late or repeated.
Mend = Callable[..., None]


def catch_up(campaign: Campaign, mend: Mend, keys: list[int], batch: int, title: str, **more: int) -> None:
    """Under the campaign's lock. A few batches are done now. More go to a job, which takes the lock for each."""
    if len(keys) <= BATCHES_AT_ONCE * batch:
        mend(campaign, keys, **more)
    else:
        work: dict[str, Any] = {"mend": dotted_path(mend), "keys": keys, "batch": batch, **more}
        send(create_job(campaign.project, f"{title} in “{campaign}”", FUNCTION, campaign=campaign.pk, **work))


def work_through(progress: Progress, campaign: int, mend: str, keys: list[int], batch: int, **more: int) -> None:
    for start in tracked(range(0, len(keys), batch), progress, ""):
        if not Campaign.objects.filter(pk=campaign).exists():
            return
        with locked(campaign) as current:
            import_string(mend)(current, keys[start : start + batch], **more)
        time.sleep(PAUSE_SECONDS)


def unfinished_jobs(campaign: Campaign) -> QuerySet[Job]:
    jobs = campaign.project.jobs.filter(function=FUNCTION, state__in=[*Job.ACTIVE, Job.State.FAILED])
    return jobs.filter(arguments__campaign=campaign.pk).defer("arguments").order_by("pk")
