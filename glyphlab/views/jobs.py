from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, go_back, project_view
from glyphlab.jobs import queueing
from glyphlab.jobs.steps import Step
from glyphlab.models import Project, Worker
from glyphlab.paging import page_of


@project_view
def jobs(request: MemberRequest, project: Project) -> HttpResponse:
    context = {"jobs": page_of(request, project.jobs.defer("result").order_by("-pk"), 30), "workers": Worker.alive()}
    return render(request, "glyphlab/jobs.html", context)


@project_view
def job(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """Shows progress, then leads on to what the job made."""
    job = get_object_or_404(project.jobs, pk=pk)
    return (
        _lead_on(request, job.result) if job.result.get("url") else render(request, "glyphlab/job.html", {"job": job})
    )


def take_step(request: MemberRequest, step: Step) -> HttpResponse:
    return redirect(step.queue(request.user)) if step.large else _lead_on(request, step.run())


def _lead_on(request: MemberRequest, result: dict[str, Any]) -> HttpResponse:
    if message := result.get("message"):
        messages.success(request, message)
    return redirect(result["url"])


@project_view
@require_POST
def cancel(request: MemberRequest, project: Project, pk: int) -> HttpResponseBase:
    queueing.cancel(get_object_or_404(project.jobs, pk=pk))
    return go_back(request)
