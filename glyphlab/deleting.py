"""Deleting a project, with its files."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from django.apps import apps
from django.db import transaction
from django.urls import reverse

from glyphlab import files
from glyphlab.bulk import is_large, purge
from glyphlab.confirming import ask_first, require_unchanged
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import dotted_path
from glyphlab.jobs.running import finished
from glyphlab.jobs.steps import CARRY_OUT, Step
from glyphlab.members import require_owner
from glyphlab.models import Job, Project, User
from glyphlab.ownership import belonging_to
from glyphlab.progress import Progress
from glyphlab.templatetags.dashboard import counted

# What else would go with a project, in words. An app's function may also refuse.
losses: list[Callable[[Project], list[str]]] = []
LISTED = ["annotation.Page", "annotation.Sign", "annotation.Glyph", "training.Dataset", "training.Run"]
SHARED_FILES = {"annotation.Page": ["original", "image", "thumbnail", "ink", "tiles"], "annotation.Variant": ["image"]}


def deletion(project: Project, by: User) -> Step:
    """Asks first."""
    require_owner(by, project, "delete the project")
    title, goes = f"Delete the project “{project}”", _what_goes(project)
    ask_first(title, goes, "Export what you want to keep first.")
    return Step(project, title, delete_project, {"project": project.pk, "goes": goes}, is_large(project))


def _what_goes(project: Project) -> list[str]:
    """Refuses while work goes on in it."""
    if (
        job := project.jobs.filter(state__in=Job.ACTIVE)
        .exclude(function=CARRY_OUT, arguments__function=dotted_path(delete_project))
        .first()
    ):
        raise Refusal(f"“{job.title}” is under way. Wait for it, or cancel it under Jobs.")
    counts = {model: belonging_to(project, model).count() for model in map(apps.get_model, LISTED)}
    goes = [counted(count, str(model._meta.verbose_name)) for model, count in counts.items() if count]
    return [
        *goes,
        *(line for find in losses for line in find(project)),
        "its stored files, and its members' access and tokens",
    ]


@transaction.atomic
def delete_project(progress: Progress, project: int, goes: list[str]) -> dict[str, Any]:
    row = Project.objects.select_for_update().get(pk=project)
    require_unchanged(goes, _what_goes(row))
    result = finished({"url": reverse("projects"), "message": f"“{row}” is deleted."})  # first, as its job goes too
    remove_project(row)
    return result


@transaction.atomic
def remove_project(project: Project) -> None:
    folders = {int(name.partition("/")[0]) for name in _shareable(project=project)} | {project.pk}
    purge(project)
    for folder in folders - set(Project.objects.filter(pk__in=folders).values_list("pk", flat=True)):
        removal = partial(files.remove_folder, str(folder), _shareable(folder=f"{folder}/"))
        transaction.on_commit(update_wrapper(removal, files.remove_folder), robust=True)  # which logs a failure by name


def _shareable(project: Project | None = None, folder: str = "") -> set[str]:
    """Names of files that are in use. A rehearsal uses its source's scans, which so stay until both are deleted."""
    names: set[str] = set()
    for label, fields in SHARED_FILES.items():
        model = apps.get_model(label)
        rows = belonging_to(project, model) if project else model._base_manager.all()
        for field in fields:
            names.update(rows.filter(**{f"{field}__startswith": folder}).values_list(field, flat=True))
    return names - {""}
