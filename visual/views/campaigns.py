from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Variant
from crowd.progress import item_counts
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from training.runs import trained_networks
from visual.rating import KIND
from visual.rating.forms import PlanForm
from visual.rating.planning import plan_campaign


@project_view
def campaigns(request: MemberRequest, project: Project) -> HttpResponse:
    rows = [(campaign, item_counts(campaign)) for campaign in project.campaigns.filter(kind=KIND).order_by("-pk")]
    return render(request, "visual/campaigns.html", {"campaigns": rows})


@project_view
def new_campaign(request: MemberRequest, project: Project) -> HttpResponse:
    if not trained_networks(project).exists():
        raise Refusal("A rating campaign compares the heatmaps of trained networks. Train one first.")
    form = PlanForm(project, request.POST or None)
    if form.is_valid():
        job = plan_campaign(project, form.plan())
        send(job)
        return redirect(job)
    marked = Variant.objects.filter(sign__catalog__project=project).exclude(parts="").exists()
    return render(request, "visual/new_campaign.html", {"form": form, "marked": marked})


@project_view
def outlook(request: MemberRequest, project: Project) -> HttpResponse:
    """The part of the set-up page that follows the form as it is filled in."""
    form = PlanForm(project, request.GET)
    return render(request, "visual/outlook.html", {"form": form, "outlook": form.outlook if form.is_valid() else None})
