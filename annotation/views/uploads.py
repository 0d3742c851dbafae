"""The pages where material comes in and goes out."""

from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.downloads import export_file
from annotation.exporting.jobs import exports_of, plan_export, require_sight
from annotation.forms import ConfirmForm, ExportForm, ImportForm
from annotation.importing import jobs
from glyphlab.access import MemberRequest, project_view, site_of
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import send
from glyphlab.models import Job, Project


@project_view
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        send(form.plan(project, request.POST.getlist("path")))
        return redirect("annotation:import", project.slug)
    if form.errors and request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": " ".join(str(e) for errors in form.errors.values() for e in errors)}, status=400)
    imports = [(job, jobs.awaits_decision(job)) for job in jobs.imports_of(project).order_by("-pk")[:10]]
    context = {"form": form, "imports": imports, "busy": any(job.active for job, _ in imports)}
    return render(request, "annotation/import.html", context)


@project_view
@require_POST
def decide(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    check, form = get_object_or_404(jobs.imports_of(project), pk=pk, state=Job.State.DONE), ConfirmForm(request.POST)
    if "discard" in request.POST:
        jobs.discard(check)
    elif not form.is_valid():
        raise Refusal("That choice of canvases is too long. Write ranges, as in 1-40.")
    else:
        ticked = ",".join(request.POST.getlist("canvas"))
        if "canvases" in check.result and not ticked and not form.cleaned_data["canvases"]:
            raise Refusal("Tick the canvases to fetch, or type their numbers.")
        send(form.confirm(check, ticked))
    return redirect("annotation:import", project.slug)


def _export(request: MemberRequest, project: Project) -> HttpResponse:
    form = ExportForm(request.POST or None)
    if form.is_valid():
        require_sight(request.user, project, form.cleaned_data["format"])
        send(plan_export(project, site=site_of(request), **form.cleaned_data))
        return redirect("annotation:export", project.slug)
    exports = list(exports_of(project).order_by("-pk")[:5])
    context = {"form": form, "exports": exports, "busy": any(job.active for job in exports)}
    return render(request, "annotation/export.html", context)


export = project_view(_export, viewers_may_post=True)


@project_view
def download(request: MemberRequest, project: Project, pk: int) -> FileResponse:
    return export_file(get_object_or_404(exports_of(project), pk=pk, result__has_key="file"), request.user)
