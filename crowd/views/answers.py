"""The two requests that the task's script makes: give me my sheet, and here is an answer."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import orjson
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crowd.judging import NotYours, submit
from crowd.kinds import Json, kind_of
from crowd.leasing import Turn, next_turn
from crowd.models import Participant
from crowd.pace import TooSoon
from crowd.pay import money
from crowd.views.study import COOKIE, View, in_their_language
from glyphlab.errors import Refusal


def json_view(view: Callable[..., Json]) -> View:
    @require_POST
    @in_their_language
    @wraps(view)
    def responding(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            status, body = 200, view(request, *args, **kwargs)
        except TooSoon as refusal:
            status, body = 429, {"error": str(refusal), "wait": refusal.seconds}
        except Refusal as refusal:
            status, body = 410 if isinstance(refusal, NotYours) else 400, {"error": str(refusal)}
        return HttpResponse(orjson.dumps(body), content_type="application/json", status=status)

    return responding


def posted_answer(request: HttpRequest) -> Json:
    try:
        raw = orjson.loads(request.body)
    except RequestDataTooBig:
        raise Refusal(_("Your answer is too large to send. Please draw it more simply.")) from None
    except orjson.JSONDecodeError:
        raw = None
    if not isinstance(raw, dict):
        raise Refusal(_("Your answer could not be read. Please undo your last change and try again."))
    return raw


def _shown(turn: Turn) -> Json:
    participant, sheet, kind = turn.participant, turn.sheet, kind_of(turn.campaign)
    shown: Json = {"earned": money(participant.earned, turn.campaign.currency)}
    if not sheet:
        return shown | {"state": "over" if participant.barred or participant.ending else "paused"}
    items = [{"id": lease.pk, **kind.present(lease.item, lease.secret)} for lease in turn.leases]
    return shown | {"state": "quiz" if sheet.is_quiz else "work", "size": sheet.size, "items": items}


@json_view
def sheet(request: HttpRequest, token: str) -> Json:
    participant = Participant.objects.filter(token=request.COOKIES.get(COOKIE, ""), campaign__token=token).first()
    if not participant:
        raise NotYours
    wishes = posted_answer(request) if request.content_type == "application/json" else {}
    return _shown(next_turn(participant, resume=wishes.get("resume")))


@json_view
def answer(request: HttpRequest, token: str, lease: int) -> Json:
    receipt = submit(request.COOKIES.get(COOKIE, ""), lease, posted_answer(request))
    return {"feedback": receipt.feedback, "next": _shown(receipt.turn) if receipt.turn else None}
