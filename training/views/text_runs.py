from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, project_view
from glyphlab.forms import require_valid
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from training import downloads
from training.curves import curve
from training.handwriting import transcribing
from training.handwriting.forms import ContinueForm, FormatForm, TextRecipeForm
from training.handwriting.runs import continue_run, text_runs
from training.predictions import MOST_IMAGES, plan_image_predictions
from training.runs import trained


@project_view
def run(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """A paused run's page also takes the settings to go on with."""
    run = get_object_or_404(text_runs(project), pk=pk)
    form = ContinueForm(request.POST or None, initial=run.recipe)
    if form.is_valid():
        send(continue_run(run, form.cleaned_data))
        return redirect(run)
    context = {
        "run": run,
        "form": form,
        "curves": [curve(run, measure) for measure in ("cer", "wer") if run.epochs],
        "recipe": TextRecipeForm(initial=run.recipe),
    }
    return render(request, "training/text/run.html", context)


@project_view
def use(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(trained(text_runs(project)), pk=pk)
    if request.method == "POST":
        send(plan_image_predictions(run, request.FILES.getlist("images")))
        return redirect(request.path)
    jobs = project.jobs.filter(arguments__run=pk).order_by("pk")
    context = {
        "run": run,
        "job": jobs.filter(function=transcribing.OF_IMAGES).last(),
        "whole": jobs.filter(function=transcribing.OF_PROJECT).last(),
        "most": MOST_IMAGES,
    }
    return render(request, "training/text/use.html", context)


@project_view
@require_POST
def transcribe_project(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(trained(text_runs(project)), pk=pk)
    require_valid(form := FormatForm(request.POST))
    send(job := transcribing.plan_project_transcription(run, form.cleaned_data["format"]))
    return redirect(job)


@project_view
def transcriptions(request: MemberRequest, project: Project, pk: int, job: int) -> FileResponse:
    return downloads.transcriptions_file(get_object_or_404(text_runs(project), pk=pk), job)
