from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.deleting import deletion
from glyphlab.forms import ProjectForm
from glyphlab.members import is_owner
from glyphlab.models import Job, Project
from glyphlab.projects import create_project, projects_of
from glyphlab.stages import standings
from glyphlab.views.jobs import take_step


@login_required
def projects(request: MemberRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(create_project(owner=request.user, **form.cleaned_data))
    context = {"projects": projects_of(request.user).order_by("-pk"), "form": form}
    return render(request, "glyphlab/projects.html", context)


@project_view
def home(request: MemberRequest, project: Project) -> HttpResponse:
    rows = standings(project)
    # A stage may be skipped, as the crowd is where outlines were imported: go on from the last one done.
    last_done = max((index for index, (_, standing) in enumerate(rows) if standing.state == "done"), default=-1)
    ahead = [row for row in rows[last_done + 1 :] if row[1].action]
    context = {
        "rows": rows,
        "next": ahead[0] if ahead else rows[last_done],
        "jobs": project.jobs.filter(state__in=Job.ACTIVE).order_by("pk")[:5],
    }
    return render(request, "glyphlab/home.html", context)


@project_view
def edit(request: MemberRequest, project: Project) -> HttpResponse:
    if "delete" in request.POST:
        if not (step := deletion(project, request.user)).large:
            return take_step(request, step)
        step.queue(request.user)  # its job goes with it, so there is no page on which to follow that
        messages.success(request, f"“{project}” is being deleted. It leaves this list when that is done.")
        return redirect("projects")
    form = ProjectForm(request.POST or None, instance=copy(project))  # a name that is refused must not head the page
    if form.is_valid():
        messages.success(request, "Saved.")
        return redirect(form.save())
    return render(request, "glyphlab/settings.html", {"form": form, "owns": is_owner(request.user, project)})
