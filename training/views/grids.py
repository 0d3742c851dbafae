from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.jobs import queueing
from glyphlab.models import Project
from training import downloads
from training.forms import GridForm
from training.grids import MEASURES, Axes, cancel_grid, count_runs, expected_seconds, grid_table, plan_grid
from training.models import Grid
from training.runs import glyph_datasets, trained_networks

_RUNS_OFFERED = 200


def _grid(project: Project, pk: int) -> Grid:
    return get_object_or_404(Grid, dataset__project=project, pk=pk)


@project_view
def new_grid(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset, form = get_object_or_404(glyph_datasets(project), pk=pk), GridForm(request.POST or None)
    offered = trained_networks(project).defer("epochs")[:_RUNS_OFFERED]
    earlier = [(run.pk, f"{run}, on {run.dataset}") for run in offered]
    form.fields["earlier"].widget = forms.Select(choices=[("", "No run"), *earlier])
    axes = form.axes() if form.is_valid() else None if form.is_bound else Axes(["residual"], ["scratch"])
    if axes and "launch" in request.POST:
        try:
            grid, job = plan_grid(dataset, axes)
        except Refusal as refusal:  # shown here, so that the form keeps what was ticked
            messages.error(request, str(refusal))
        else:
            queueing.send(job)
            return redirect(grid)
    context = {"count": count_runs(dataset, axes), "seconds": expected_seconds(dataset, axes)} if axes else {}
    return render(request, "training/new_grid.html", {"dataset": dataset, "form": form, **context})


@project_view
def grid(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    grid = _grid(project, pk)
    columns, rows = grid_table(grid)
    runs = [run for cells in rows.values() for cell in cells for run in cell.runs]
    measures = {key: title for key, title in MEASURES.items() if any(key in run.scores for run in runs)}
    measure = key if (key := request.GET.get("measure", "")) in measures else "top1"
    context = {
        "grid": grid,
        "columns": columns,
        "rows": [(title, [(cell, *cell.summary(measure)) for cell in cells]) for title, cells in rows.items()],
        "measures": measures,
        "measure": measure,
        "runs": runs,
        "waiting": sum(bool(run.job and run.job.active) for run in runs),
    }
    return render(request, "training/grid.html", context)


@project_view
def table(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return downloads.grid_file(_grid(project, pk))


@project_view
@require_POST
def cancel(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    cancel_grid(grid := _grid(project, pk))
    return redirect(grid)
