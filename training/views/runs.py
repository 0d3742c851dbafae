from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.charts import line_chart
from glyphlab.models import Project
from training.models import Run
from training.runs import runs_of


def _curve(run: Run, measure: str) -> str:
    series = {side: [epoch[f"{side}_{measure}"] for epoch in run.epochs] for side in ("train", "validation")}
    return line_chart([epoch["number"] for epoch in run.epochs], series, x_label="Epoch", y_label=measure.capitalize())


@project_view
def runs(request: MemberRequest, project: Project) -> HttpResponse:
    rows = list(runs_of(project))
    active = [
        (run, _curve(run, "accuracy") if run.epochs else "") for run in reversed(rows) if run.job and run.job.active
    ]
    context = {"runs": rows, "active": active, "dataset": project.datasets.order_by("pk").last()}
    return render(request, "training/runs.html", context)


@project_view
def run(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(project), pk=pk)
    curves = {measure: _curve(run, measure) for measure in ("accuracy", "loss") if run.epochs}
    return render(request, "training/run.html", {"run": run, "curves": curves})
