from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, project_view
from glyphlab.jobs.queueing import send
from glyphlab.models import Job, Project
from glyphlab.paging import page_of
from training import downloads
from training.curves import curve
from training.models import Grid, Run
from training.recipe_forms import RecipeForm
from training.runs import all_runs, resume_run, runs_of, trained

_MOST_SHOWN_LIVE = 6


def finished_run(project: Project, pk: int) -> Run:
    return get_object_or_404(trained(runs_of(project)), pk=pk)


@project_view
def runs(request: MemberRequest, project: Project) -> HttpResponse:
    page = page_of(request, all_runs(project).defer("epochs"), 50)
    unfinished = all_runs(project).filter(job__state__in=Job.ACTIVE).order_by("pk")
    context = {
        "page": page,
        "runs": [run for run in page if not run.dataset.of_text],
        "text_runs": [run for run in page if run.dataset.of_text],
        "active": [
            (run, curve(run, "cer" if run.dataset.of_text else "accuracy") if run.epochs else "")
            for run in unfinished[:_MOST_SHOWN_LIVE]
        ],
        "dataset": project.datasets.order_by("pk").last(),
        "grids": Grid.objects.filter(dataset__project=project).select_related("dataset").order_by("-pk"),
    }
    return render(request, "training/runs.html", context)


@project_view
def run(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(project), pk=pk)
    curves = {measure: curve(run, measure) for measure in ("accuracy", "loss") if run.epochs}
    recipe = RecipeForm(initial=run.recipe)
    return render(request, "training/run.html", {"run": run, "curves": curves, "recipe": recipe})


@project_view
@require_POST
def resume(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(runs_of(project), pk=pk)
    send(resume_run(run))
    return redirect(run)


@project_view
def model_file(request: MemberRequest, project: Project, pk: int) -> FileResponse:
    return downloads.model_file(get_object_or_404(all_runs(project), pk=pk))


@project_view
def recipe_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return downloads.recipe_file(get_object_or_404(all_runs(project), pk=pk))
