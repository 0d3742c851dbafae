from typing import Any

from django.contrib import messages
from django.core.paginator import Page
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, go_back, project_view
from glyphlab.downloads import csv_stream
from glyphlab.files import stored_picture
from glyphlab.jobs.queueing import send
from glyphlab.keys import key_of
from glyphlab.models import Project
from glyphlab.paging import page_of
from training import predictions
from training.exporting import prediction_table
from training.handwriting import transcribing
from training.models import Prediction, Run
from training.views.runs import finished_run


def with_codes(run: Run, page: "Page[Any]") -> list[tuple[Prediction, dict[str, Any]]]:
    """The page's predictions, each with the sign that it names."""
    rows = page.object_list.select_related("outline__glyph__page", "outline__glyph__sign")  # type: ignore[attr-defined]
    return [(row, run.dataset.signs[row.label]) for row in rows]


@project_view
def doubts(request: MemberRequest, project: Project, pk: int) -> HttpResponseBase:
    run = finished_run(project, pk)
    if request.method == "POST":
        prediction = get_object_or_404(run.predictions, pk=key_of(request.POST.get("prediction")))
        was = prediction.outline.glyph.sign
        sign = predictions.accept_prediction(prediction, request.user)
        messages.success(request, f"That glyph was {was} and is now {sign}. The next dataset will have it so.")
        return go_back(request)
    page = page_of(request, predictions.doubted_labels(run), 36)
    context = {"run": run, "page": page, "predictions": with_codes(run, page), "named": run.predictions.count()}
    return render(request, "training/doubts.html", context | {"sure": predictions.SURE})


@project_view
def predict(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = finished_run(project, pk)
    if request.method == "POST":
        send(predictions.plan_image_predictions(run, request.FILES.getlist("images")))
        return redirect("training:predict", project.slug, pk)
    job = project.jobs.filter(function=predictions.OF_IMAGES, arguments__run=pk).order_by("pk").last()
    return render(request, "training/predict.html", {"run": run, "job": job, "most": predictions.MOST_IMAGES})


@project_view
def uploaded_image(request: MemberRequest, project: Project, pk: int, job: int, index: int) -> HttpResponseBase:
    functions = predictions.OF_IMAGES, transcribing.OF_IMAGES
    images = get_object_or_404(project.jobs, pk=job, function__in=functions).arguments["images"]
    if index >= len(images):
        raise Http404
    return stored_picture(images[index][1])


@project_view
@require_POST
def predict_project(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    job = predictions.plan_project_predictions(finished_run(project, pk))
    send(job)
    return redirect(job)


@project_view
def table(request: MemberRequest, project: Project, pk: int) -> HttpResponseBase:
    return csv_stream(*prediction_table(finished_run(project, pk)))
