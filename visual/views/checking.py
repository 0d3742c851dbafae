from django.http import HttpResponse
from django.shortcuts import redirect, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from visual.checking import CheckForm, checks_of


@project_view
def check(request: MemberRequest, project: Project) -> HttpResponse:
    form = CheckForm(project, request.POST or None)
    if form.is_valid():
        send(job := form.plan())
        return redirect(job)
    return render(request, "visual/check.html", {"form": form, "checks": checks_of(project)[:10]})
