"""The participant's task for a researcher to try."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from crowd.kinds import Json
from crowd.models import Campaign
from crowd.pay import money
from crowd.previewing import items_to_try, try_answer
from crowd.views.access import campaign_view
from crowd.views.answers import json_view, posted_answer
from crowd.views.study import in_their_language, task_page
from glyphlab.access import MemberRequest, require_editor


@campaign_view
@in_their_language
def page(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    require_editor(request.user, request.project, "the preview, which shows test questions")
    return task_page(request, campaign, request.path, {"preview": True})


@campaign_view
@json_view
def sheet(request: MemberRequest, campaign: Campaign) -> Json:
    items = items_to_try(campaign)
    return {"state": "preview", "size": len(items), "items": items, "earned": money(0, campaign.currency)}


@campaign_view
@json_view
def answer(request: MemberRequest, campaign: Campaign, item: int) -> Json:
    feedback = try_answer(campaign, get_object_or_404(campaign.items, pk=item), posted_answer(request))
    return {"feedback": feedback, "next": None}
