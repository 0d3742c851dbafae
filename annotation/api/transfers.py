"""Imports and exports."""

from typing import Any

from annotation.downloads import export_file
from annotation.exporting.jobs import exports_of, plan_export, require_sight
from annotation.forms import ConfirmForm, ExportForm, ImportForm
from annotation.importing import jobs
from glyphlab.access import site_of
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint, loaders
from glyphlab.models import Job

loaders.update(
    check=lambda project, named: jobs.imports_of(project).filter(state=Job.State.DONE),
    export=lambda project, named: exports_of(project).filter(result__has_key="file"),
)


@endpoint("POST imports/", ImportForm, JobShape)
def start_import(call: Call) -> Job:
    """Import files, or a IIIF manifest
    The job's result counts `pages`, `signs` and `glyphs`, and lists `problems`."""
    return call.form(ImportForm).plan(call.project)


@endpoint("POST imports/{check}/", ConfirmForm, JobShape)
def confirm_import(call: Call, check: Job) -> Job:
    """Import what a job with `check` has found"""
    return call.form(ConfirmForm).confirm(check)


@endpoint("DELETE imports/{check}/")
def discard_import(call: Call, check: Job) -> None:
    jobs.discard(check)


@endpoint("POST exports/", ExportForm, JobShape, for_viewers=True)
def start_export(call: Call) -> Job:
    require_sight(call.user, call.project, (sent := call.values())["format"])
    return plan_export(call.project, site=site_of(call.request), **sent)


@endpoint("GET exports/{export}/", gives=FILE)
def download_export(call: Call, export: Job) -> Any:
    """The zip that a finished export job made"""
    return export_file(export, call.user)
