"""Listing and starting outline campaigns."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.outlining import KIND
from annotation.outlining.building import Plan, plan_campaign
from annotation.outlining.forms import PlanForm
from annotation.variants import signs_without_a_picture
from crowd.progress import item_counts
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import send
from glyphlab.models import Project


@project_view
def campaigns(request: MemberRequest, project: Project) -> HttpResponse:
    rows = [(campaign, item_counts(campaign)) for campaign in project.campaigns.filter(kind=KIND).order_by("-pk")]
    return render(request, "annotation/campaigns.html", {"campaigns": rows})


@project_view
def new_campaign(request: MemberRequest, project: Project) -> HttpResponse:
    if not project.catalogs.filter(signs__glyphs__isnull=False).exists():
        raise Refusal("There are no glyphs to outline yet. Import some first.")
    form = PlanForm(project, request.POST or None)
    if form.is_valid():
        job = plan_campaign(form.cleaned_data.pop("catalog"), Plan(**form.cleaned_data))
        send(job)
        return redirect(job)
    unseen = list(signs_without_a_picture(project))
    page = unseen[0].glyphs.earliest("pk").page_id if unseen else None
    return render(request, "annotation/new_campaign.html", {"form": form, "unseen": unseen, "unseen_page": page})
