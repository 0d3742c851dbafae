"""Exports and analyses as files, for the dashboard and the API alike."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse

from annotation.exporting.jobs import require_sight
from annotation.outlining.analysis import compare, latest_analysis, other_campaigns
from crowd.models import Campaign
from glyphlab.downloads import csv_download
from glyphlab.models import Job, User


def export_file(job: Job, user: User) -> FileResponse:
    require_sight(user, job.project, job.result["format"])
    name = f"{job.project.slug}-{job.result['format']}.zip"
    return FileResponse(default_storage.open(job.result["file"]), as_attachment=True, filename=name)


def analysis_file(campaign: Campaign, key: str, other_number: str) -> HttpResponse:
    """One of its tables, or its comparison with another campaign."""
    if not (done := latest_analysis(campaign)):
        raise Http404
    other = other_campaigns(campaign).get(other_number)
    other_done = latest_analysis(other) if other else None
    tables = {table["key"]: table for table in done.result["tables"]}
    if key in tables:
        names, columns = zip(*tables[key]["series"], strict=True)
        header, rows = [tables[key]["x"], *names], list(zip(tables[key]["categories"], *columns, strict=True))
    elif key == "comparison" and other_done and (measures := compare(done.result, other_done.result)):
        header, rows = list(measures[0]), [tuple(measure.values()) for measure in measures]
    else:
        raise Http404
    simulated = "yes" if campaign.participants.exclude(simulated="").exists() else "no"
    return csv_download(f"{key}-{campaign.pk}.csv", [*header, "simulated"], [(*row, simulated) for row in rows])
