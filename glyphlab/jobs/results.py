"""The files that jobs leave for download."""

from collections.abc import Iterable

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from glyphlab.models import Job


def with_downloads(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Newest first."""
    return jobs.filter(result__has_key="file").order_by("-pk")


def drop_downloads(jobs: Iterable[Job]) -> None:
    for job in jobs:
        default_storage.delete(job.result.pop("file"))
        job.save(update_fields=["result"])
