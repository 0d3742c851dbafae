"""Exports as jobs, each of which leaves a zip to download."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.core.files.base import File
from django.db.models import QuerySet

from annotation.exporting import FORMATS, export_project
from annotation.formats.records import Json
from glyphlab import files
from glyphlab.access import require_editor
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.results import drop_downloads, with_downloads
from glyphlab.models import Job, Project, User
from glyphlab.progress import Progress

EXPORTS_KEPT = 10
FUNCTION = f"{__name__}.export_for_download"


def exports_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(function=FUNCTION)


def require_sight(user: User, project: Project, format: str) -> None:
    if format in ("judgments", "ratings"):
        require_editor(user, project, "answers to test questions. A campaign's page offers its judgments without them")


def plan_export(project: Project, format: str, site: str, published_at: str = "") -> Job:
    keep_latest_zips(exports_of(project))
    arguments: Json = {"project": project.pk, "format": format, "site": site, "published_at": published_at}
    return create_job(project, f"Export: {FORMATS[format].title}", FUNCTION, **arguments)


def keep_latest_zips(jobs: QuerySet[Job]) -> None:
    """Before another is made, as each may hold all the images."""
    drop_downloads(with_downloads(jobs)[EXPORTS_KEPT - 1 :])


def stored_zip(project: int, write: Callable[[Path], Json]) -> Json:
    """A job's result: what `write` reports, and the zip that it wrote, for download."""
    with tempfile.TemporaryDirectory(dir=settings.HOME) as scratch:
        report = write(archive := Path(scratch) / "export.zip")
        with archive.open("rb") as file:
            return report | {"file": files.store(project, "exports", ".zip", File(file)), "bytes": file.tell()}


def export_for_download(progress: Progress, project: int, format: str, site: str, published_at: str) -> Json:
    owner = Project.objects.get(pk=project)
    return stored_zip(project, lambda archive: export_project(owner, format, archive, progress, site, published_at))
