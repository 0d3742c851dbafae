from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from crowd.kinds import kind_of
from crowd.models import Campaign
from glyphlab.access import MemberRequest, View, may_edit, project_view
from glyphlab.models import Project


def campaign_view(view: View, kind: str = "") -> View:
    """As `project_view`, for a page about one of the project's campaigns."""

    @project_view
    @wraps(view)
    def loading(request: MemberRequest, project: Project, campaign: int, **arguments: Any) -> HttpResponseBase:
        campaigns = project.campaigns.filter(kind=kind) if kind else project.campaigns.all()
        return view(request, get_object_or_404(campaigns, pk=campaign), **arguments)

    return loading


def campaign_view_for(kind: str) -> Callable[[View], View]:
    return partial(campaign_view, kind=kind)


def render_tab(request: MemberRequest, template: str, campaign: Campaign, context: dict[str, Any]) -> HttpResponse:
    """Render a template that extends crowd/campaign_base.html."""
    kind = kind_of(campaign)
    names = {
        "Progress": "crowd:campaign",
        "Test questions": kind.tests_url,
        **kind.tabs,
        "Participants": "crowd:participants",
        "Settings": "crowd:settings",
    }
    urls = {label: reverse(name, args=[request.project.slug, campaign.pk]) for label, name in names.items()}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    frame = {"campaign": campaign, "section": kind.list_url, "tabs": urls, "current_tab": current}
    frame["may_edit"] = may_edit(request.user, request.project)
    return render(request, template, frame | context)
