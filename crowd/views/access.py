from collections.abc import Callable
from functools import partial, wraps
from typing import Any
from urllib.parse import unquote

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import resolve, reverse

from crowd.catching_up import unfinished_jobs
from crowd.kinds import kind_of
from crowd.models import Campaign, Item
from glyphlab.access import MemberRequest, View, project_view, require_editor
from glyphlab.models import Project


def campaign_view(view: View, kind: str = "") -> View:
    """As `project_view`, for a page about one of the project's campaigns. Its test questions are kept from viewers."""

    @project_view
    @wraps(view)
    def loading(request: MemberRequest, project: Project, campaign: int, **arguments: Any) -> HttpResponseBase:
        campaigns = project.campaigns.filter(kind=kind) if kind else project.campaigns.all()
        found = get_object_or_404(campaigns, pk=campaign)
        if not request.edits and _about_tests(request, found, arguments.get("item")):
            require_editor(request.user, project, "test questions")
        return view(request, found, **arguments)

    return loading


def _about_tests(request: MemberRequest, campaign: Campaign, item: int | None) -> bool:
    """Judged by the address, so that it holds for every kind of task."""
    if item is not None and campaign.items.filter(pk=item).exclude(role=Item.Role.WORK).exists():
        return True
    tab = reverse(kind_of(campaign).tests_url, args=[request.project.slug, campaign.pk])
    here: Any = request.resolver_match  # not the path itself, in which 07 may stand for 7
    return here.route.startswith(resolve(unquote(tab)).route)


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
    if not request.edits:
        del names["Test questions"], names["Settings"]
    urls = {label: reverse(name, args=[request.project.slug, campaign.pk]) for label, name in names.items()}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len, default="")
    frame = {"campaign": campaign, "section": kind.list_url, "tabs": urls, "current_tab": current}
    return render(request, template, frame | {"catching_up": unfinished_jobs(campaign).first()} | context)
