"""The files that runs and grids offer, in the dashboard and the API alike."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404

from glyphlab.downloads import attachment, csv_download
from training.grids import MEASURES, grid_table
from training.handwriting.transcribing import OF_PROJECT
from training.models import Grid, Run
from training.recipe_fields import as_toml


def model_file(run: Run) -> FileResponse:
    if not run.file:
        raise Http404
    name = f"run-{run.pk}{'-synthetic' * run.dataset.project.synthetic}.safetensors"
    return FileResponse(default_storage.open(run.file), as_attachment=True, filename=name)


def recipe_file(run: Run) -> HttpResponse:
    return attachment(f"run-{run.pk}.toml", "application/toml", as_toml(run.recipe))


def grid_file(grid: Grid) -> HttpResponse:
    (columns, rows), synthetic = grid_table(grid), grid.dataset.project.synthetic
    header = ["model", "signs", "runs", *(f"{key}_{part}" for key in MEASURES for part in ("mean", "sd")), "synthetic"]
    lines = (
        [title, signs, len(cell.finished), *(x for key in MEASURES for x in cell.summary(key)), synthetic]
        for title, cells in rows.items()
        for signs, cell in zip(columns, cells, strict=True)
    )
    return csv_download(f"grid-{grid.pk}.csv", header, lines)


def transcriptions_file(run: Run, job: int) -> FileResponse:
    done = run.dataset.project.jobs.filter(function=OF_PROJECT, arguments__run=run.pk, result__has_key="file")
    file = default_storage.open(get_object_or_404(done, pk=job).result["file"])
    return FileResponse(file, as_attachment=True, filename=f"run-{run.pk}-transcriptions.zip")
