"""Imports as jobs: from a path, an address or uploads, with a check first if that is wanted."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.catalog_files import import_catalog
from annotation.formats import iiif
from annotation.formats.reading import read_collection
from annotation.formats.records import Collection, Json
from annotation.formats.sources import Source, add_zip, clean, open_path
from annotation.importing import Wishes, import_collection
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.outages import OUTAGE
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from glyphlab.progress import Progress

FUNCTION = f"{__name__}.run_import"
CATALOG_FUNCTION = f"{__name__}.run_catalog_import"
UPLOADS_KEPT = timedelta(days=2)


def imports_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(function=FUNCTION)


def plan_import(project: Project, title: str, wishes: Wishes, **origin: Any) -> Job:
    """`origin` is one of `path`, `address` and `uploads`."""
    verb = "Check" if wishes.check else "Import"
    arguments: Json = {"project": project.pk, "title": title, "wishes": asdict(wishes), "origin": origin}
    return create_job(project, f"{verb} {title}", FUNCTION, **arguments)


def plan_upload(project: Project, uploads: Sequence[tuple[str, File]], wishes: Wishes) -> Job:
    ended = imports_of(project).exclude(state__in=Job.ACTIVE)
    for old in ended.filter(created_at__lt=timezone.now() - UPLOADS_KEPT, arguments__has_key="origin"):
        discard(old)
    stored = _stored(project, uploads)
    title = stored[0][0] + (f" and {len(stored) - 1:,} more" if len(stored) > 1 else "")
    return plan_import(project, title, wishes, uploads=stored)


def _stored(project: Project, uploads: Sequence[tuple[str, File]]) -> list[tuple[str, str]]:
    return [(clean(name), files.store(project.pk, "uploads", "", file)) for name, file in uploads]


def plan_catalog(project: Project, name: str, uploads: Sequence[tuple[str, File]]) -> Job:
    arguments: Json = {"project": project.pk, "name": name, "origin": {"uploads": _stored(project, uploads)}}
    return create_job(project, f"Import signs into “{name}”", CATALOG_FUNCTION, **arguments)


def run_catalog_import(progress: Progress, project: int, name: str, origin: Json) -> Json:
    with _using_up(origin), _opened(**origin) as source:
        return import_catalog(Project.objects.get(pk=project), name, source, progress)


def awaits_decision(job: Job) -> bool:
    return job.done and job.arguments["wishes"]["check"] and "origin" in job.arguments


def _take_origin(job: Job) -> Json | None:
    """Once only, however often the button is pressed."""
    job = Job.objects.select_for_update().get(pk=job.pk)
    origin = job.arguments.pop("origin", None)
    job.save(update_fields=["arguments"])
    return origin


@transaction.atomic
def confirm(check: Job, **changes: Any) -> Job:
    """Import what a check has found, with any of its wishes changed."""
    wishes = replace(Wishes(**check.arguments["wishes"]), **changes, check=False)
    if not awaits_decision(check) or not (origin := _take_origin(check)):
        raise Refusal("That check is not waiting for a decision. Upload the files again.")
    if "canvases" in check.result:
        chosen_canvases(wishes.canvases, check.result["canvases"][-1][0])
    return plan_import(check.project, check.arguments["title"], wishes, **origin)


def discard(job: Job) -> None:
    with transaction.atomic():
        origin = _take_origin(job)
    _delete_uploads(origin or {})


def _delete_uploads(origin: Json) -> None:
    for _, stored in origin.get("uploads", []):
        default_storage.delete(stored)


@contextmanager
def _using_up(origin: Json, keep: bool = False) -> Iterator[None]:
    """Deletes the uploads afterwards, or with `keep` only after a failure. An outage is none: the job runs again."""
    try:
        yield
    except OUTAGE:
        raise
    except BaseException:
        _delete_uploads(origin)
        raise
    if not keep:
        _delete_uploads(origin)


def run_import(progress: Progress, project: int, title: str, wishes: Json, origin: Json) -> Json:
    wanted = Wishes(**wishes)
    gc.freeze()
    gc.disable()  # it would go through millions of records again and again, and find nothing to free
    try:
        with _using_up(origin, keep=wanted.check), _opened(**origin) as source:
            progress(0, f"Reading {title}")
            collection = read_collection(source, wanted.folders_are_signs)
            gc.freeze()
            gc.enable()
            return _canvases(collection, wanted) or import_collection(
                Project.objects.get(pk=project), source, collection, progress, wanted
            )
    finally:
        gc.enable()
        gc.unfreeze()


@contextmanager
def _opened(path: str = "", address: str = "", uploads: Sequence[Sequence[str]] = ()) -> Iterator[Source]:
    with ExitStack() as stack:
        source = stack.enter_context(open_path(Path(path))) if path else Source()
        if address:
            from annotation.fetching import MAX_MANIFEST_BYTES, fetch

            source.chosen = "manifest.json"
            source.add(source.chosen, 0, partial(fetch, address, MAX_MANIFEST_BYTES, settings.IIIF_PRIVATE_HOSTS))
        for name, stored in uploads:
            if name.lower().endswith(".zip"):
                folder = name[: -len(".zip")] + "/" if len(uploads) > 1 else ""
                add_zip(source, stack.enter_context(default_storage.open(stored)), name, folder)
            else:
                source.add(name, default_storage.size(stored), partial(files.read, stored))
        yield source


def _canvases(collection: Collection, wishes: Wishes) -> Json | None:
    """Keeps the chosen canvases of a manifest. For a check, returns their list: no image is fetched yet."""
    canvases = [(page.canvas["number"], page) for page in collection.pages if page.canvas]
    if collection.format != iiif.NAME or not canvases:
        return None
    chosen = chosen_canvases(wishes.canvases, canvases[-1][0])
    collection.pages = [page for number, page in canvases if number in chosen]
    if not wishes.check:
        return None
    return {
        "format": iiif.NAME,
        **{"pages": len(collection.pages), "signs": 0, "glyphs": 0},
        "canvases": [(number, page.citation["folio"]) for number, page in canvases],
        "citation": canvases[0][1].citation,
        "problems": collection.problems,
        "notes": collection.notes,
    }


def chosen_canvases(words: str, last: int) -> set[int]:
    chosen: set[int] = set()
    for span in filter(str.strip, re.split("[,;]", words)):
        ends = re.fullmatch(r"\s*(\d{1,6})\s*(?:[-–]\s*(\d{1,6})\s*)?", span)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= last:
            raise Refusal(f"“{span.strip()}” is not a range of canvases. Write it as 1-4, 9 with numbers up to {last}.")
        chosen.update(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return chosen or set(range(1, last + 1))
