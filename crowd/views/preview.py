"""The participant's task for a researcher to try. Answers are checked and graded, and nothing is stored."""

from random import Random

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from crowd.judging import check_answer, quiz_feedback
from crowd.kinds import Json, kind_of
from crowd.models import Campaign, Item
from crowd.pay import money
from crowd.questions import questions_of
from crowd.views.access import campaign_view
from crowd.views.answers import json_view, posted_answer
from crowd.views.study import in_their_language, task_page
from glyphlab.access import MemberRequest


def _secret(campaign: Campaign, item: Item) -> Json:
    return kind_of(campaign).draw_secret(campaign, item, Random(item.pk))  # the same when shown and when graded


@campaign_view
@in_their_language
def page(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    return task_page(request, campaign, request.path, {"preview": True})


@campaign_view
@json_view
def sheet(request: MemberRequest, campaign: Campaign) -> Json:
    quiz = questions_of(campaign).filter(role=Item.Role.QUIZ).order_by("?")[:2]
    work = campaign.items.filter(role=Item.Role.WORK).order_by("?")[:2]
    kind = kind_of(campaign)
    items = [{"id": item.pk, **kind.present(item, _secret(campaign, item))} for item in [*quiz, *work]]
    return {"state": "preview", "size": len(items), "items": items, "earned": money(0, campaign.currency)}


@campaign_view
@json_view
def answer(request: MemberRequest, campaign: Campaign, item: int) -> Json:
    question = get_object_or_404(campaign.items, pk=item)
    secret = _secret(campaign, question)
    checked, _comment = check_answer(question, secret, posted_answer(request))
    return {"feedback": quiz_feedback(question, secret, checked), "next": None}
