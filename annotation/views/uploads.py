from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from glyphlab import files
from glyphlab.access import MemberRequest, project_view
from glyphlab.jobs.queueing import create_job, send
from glyphlab.models import Project


class UploadForm(forms.Form):
    file = forms.FileField(label="Zip file", widget=forms.FileInput({"accept": ".zip,image/*"}))


@project_view
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        stored = files.store(project.pk, "uploads", "", file)
        function = "annotation.importing.import_upload"
        send(create_job(project, f"Import {file.name}", function, project=project.pk, upload=stored, name=file.name))
        return redirect("annotation:import", project.slug)
    imports = list(project.jobs.filter(function__startswith="annotation.importing.").order_by("-pk")[:10])
    context = {"form": form, "imports": imports, "busy": any(job.active for job in imports)}
    return render(request, "annotation/import.html", context)
