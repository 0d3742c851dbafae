"""Deleting a project, or anything else that a million rows may belong to."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import SET_NULL, Model

from glyphlab.confirming import ask_first
from glyphlab.errors import Refusal
from glyphlab.members import require_owner
from glyphlab.models import Job, Project, User
from glyphlab.ownership import belonging_to, our_models, path_to
from glyphlab.templatetags.dashboard import counted

# What else would go with a project, in words. An app's function may also refuse.
losses: list[Callable[[Project], list[str]]] = []
LISTED = ["annotation.Page", "annotation.Sign", "annotation.Glyph", "training.Dataset", "training.Run"]
SHARED_FILES = {"annotation.Page": ["original", "image", "thumbnail", "ink", "tiles"], "annotation.Variant": ["image"]}


def delete_project(project: Project, by: User) -> None:
    require_owner(by, project, "delete the project")
    with transaction.atomic():
        if job := project.jobs.filter(state__in=Job.ACTIVE).first():
            raise Refusal(f"“{job.title}” is under way. Wait for it, or cancel it under Jobs.")
        counts = {model: belonging_to(project, model).count() for model in map(apps.get_model, LISTED)}
        goes = [counted(count, str(model._meta.verbose_name)) for model, count in counts.items() if count]
        goes += [line for find in losses for line in find(project)]
        goes.append("its stored files, and its members' access and tokens")
        ask_first(f"Delete the project “{project}”", goes, "Export what you want to keep first.")
        folders = {int(name.partition("/")[0]) for name in _shareable(project=project)} | {project.pk}
        purge(project)
        for folder in folders - set(Project.objects.filter(pk__in=folders).values_list("pk", flat=True)):
            removal = partial(_remove_folder, str(folder), _shareable(folder=f"{folder}/"))
            transaction.on_commit(update_wrapper(removal, _remove_folder), robust=True)  # which logs a failure by name


def _shareable(project: Project | None = None, folder: str = "") -> set[str]:
    """Names of files that are in use. A rehearsal uses its source's scans, which so stay until both are deleted."""
    names: set[str] = set()
    for label, fields in SHARED_FILES.items():
        model = apps.get_model(label)
        rows = belonging_to(project, model) if project else model._base_manager.all()
        for field in fields:
            names.update(rows.filter(**{f"{field}__startswith": folder}).values_list(field, flat=True))
    return names - {""}


@transaction.atomic
def purge(owner: Model) -> None:
    """As `owner.delete()`, with one statement for each table where that would load every row."""
    depths = {model: len(path) for model in our_models() if (path := path_to(model, type(owner))) is not None}
    for model in depths:
        for relation in model._meta.get_fields(include_hidden=True):
            if getattr(relation, "on_delete", None) is SET_NULL and relation.related_model not in depths:
                name, outside = relation.field.name, relation.related_model._base_manager  # type: ignore[union-attr]
                outside.filter(**{f"{name}__in": belonging_to(owner, model)}).update(**{name: None})
    for model in sorted(depths, key=depths.__getitem__, reverse=True):  # foreign keys are checked at the commit
        rows = belonging_to(owner, model)
        rows._raw_delete(rows.db)


def _remove_folder(name: str, keep: set[str]) -> None:
    if name in keep:  # a page's tiles
        return
    try:
        folders, files = default_storage.listdir(name)
    except FileNotFoundError:
        return
    for folder in folders:
        _remove_folder(f"{name}/{folder}", keep)
    for file in {f"{name}/{file}" for file in files} - keep:
        default_storage.delete(file)
    with suppress(OSError):  # it stays while it holds something
        default_storage.delete(name)
