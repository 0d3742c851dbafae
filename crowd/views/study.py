"""A participant's pages: consent, the task's shell, and the end."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crowd import joining, recruiting
from crowd.kinds import kind_of
from crowd.models import Campaign, Participant
from crowd.pay import money
from crowd.progress import median_seconds
from glyphlab.errors import Refusal
from glyphlab.limits import Limit, TooMany, address_of

COOKIE = "participant"
COOKIE_SECONDS = 180 * 24 * 3600
ARRIVALS_A_JOIN = 5
View = Callable[..., HttpResponse]


def in_their_language(view: View) -> View:
    """Participants' pages follow the browser's language, or a choice made with ?lang=. The dashboard is English."""

    @wraps(view)
    def translated(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        choice = request.GET.get("lang", "")
        chosen = choice in dict(settings.LANGUAGES)
        with translation.override(choice if chosen else translation.get_language_from_request(request)):
            response = view(request, *args, **kwargs)
        if chosen:
            _set_cookie(response, settings.LANGUAGE_COOKIE_NAME, choice)
        return response

    return translated


def _campaign(token: str) -> Campaign:
    return get_object_or_404(Campaign.objects.select_related("project"), token=token)


def _participant(request: HttpRequest, campaign: Campaign) -> Participant:
    return get_object_or_404(campaign.participants, token=request.COOKIES.get(COOKIE, ""))


def _page(request: HttpRequest, template: str, campaign: Campaign, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"crowd/{template}.html", {"campaign": campaign, **context}, status=status)


def _remember(participant: Participant) -> HttpResponse:
    address = reverse("crowd:study", args=[participant.campaign.token])
    response = redirect(address)
    _set_cookie(response, COOKIE, participant.token, address)
    return response


def _set_cookie(response: HttpResponse, name: str, value: str, path: str = "/") -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="Lax")


def _count(request: HttpRequest, campaign: Campaign, what: str, times: int = 1) -> None:
    if settings.JOINS_PER_HOUR:
        Limit((what, campaign.pk, address_of(request)), settings.JOINS_PER_HOUR * times, minutes=60).take()


@never_cache
@in_their_language
def study(request: HttpRequest, token: str) -> HttpResponse:
    campaign = _campaign(token)
    try:
        external_id, references = recruiting.identity(campaign, request.GET.dict())
        if external_id:  # the link outranks the cookie: two people may share a computer
            known = campaign.participants.filter(external_id=external_id).first()
            if not known or known.token != request.COOKIES.get(COOKIE):
                _count(request, campaign, "arrivals", ARRIVALS_A_JOIN)  # an ID lets one in, so trying IDs is limited
            if known:
                return _remember(known)
        elif participant := campaign.participants.filter(token=request.COOKIES.get(COOKIE, "")).first():
            return _their_page(request, campaign, participant)
        elif campaign.platform != Campaign.Platform.LINK:
            raise Refusal(recruiting.missing_id())
        return _consent(request, campaign, external_id, references)
    except Refusal as refusal:
        return _page(request, "turned_away", campaign, 403, reason=refusal)
    except TooMany as refusal:
        reason = _("Very many people have just joined from your network. Please try again in %(minutes)s min.")
        response = _page(request, "turned_away", campaign, 429, reason=reason % {"minutes": refusal.minutes})
        response["Retry-After"] = refusal.seconds
        return response


def _consent(request: HttpRequest, campaign: Campaign, external_id: str, references: dict[str, str]) -> HttpResponse:
    text = joining.consent_text(campaign)
    version = hashlib.sha256(text.encode()).hexdigest()
    # If the terms changed while they were reading, they are shown the new ones.
    changed = request.POST.get("version", version) != version
    if request.POST.get("consent") == "yes" and not changed:
        _count(request, campaign, "joins")
        return _remember(joining.join(campaign, external_id, references))
    if request.POST.get("consent") == "no":
        reason = _("You chose not to take part. Nothing about you has been recorded.")
        return _page(request, "turned_away", campaign, reason=reason, completion=recruiting.completion(campaign, None))
    joining.require_room(campaign)
    pay, seconds = money(campaign.pay, campaign.currency), median_seconds(campaign)
    minutes = max(1, round(seconds / 60)) if seconds else None
    return _page(request, "consent", campaign, text=text, version=version, changed=changed, pay=pay, minutes=minutes)


def _their_page(request: HttpRequest, campaign: Campaign, participant: Participant) -> HttpResponse:
    context = {"participant": participant, "earned": money(participant.earned, campaign.currency)}
    if participant.barred or participant.ending:
        final = participant.barred or participant.ending == Participant.Ending.CAP
        may_return = not final and campaign.state != Campaign.State.CLOSED
        context |= {"completion": recruiting.completion(campaign, participant), "may_return": may_return}
        return render(request, "crowd/end.html", {"campaign": campaign, **context})
    return task_page(request, campaign, reverse("crowd:study", args=[campaign.token]), context)


def task_page(request: HttpRequest, campaign: Campaign, endpoint: str, context: dict[str, Any]) -> HttpResponse:
    kind = kind_of(campaign)
    parts = {name: f"{kind.templates}/{name}.html" for name in ("head", "instructions", "task")}
    shell = {"campaign": campaign, "parts": parts, "endpoint": endpoint}
    return render(request, "crowd/work.html", shell | context | kind.instructions_context(campaign))


@require_POST
def leave(request: HttpRequest, token: str) -> HttpResponse:
    joining.leave(_participant(request, _campaign(token)))
    return redirect("crowd:study", token)


@require_POST
def come_back(request: HttpRequest, token: str) -> HttpResponse:
    joining.come_back(_participant(request, _campaign(token)))
    return redirect("crowd:study", token)


@never_cache
@in_their_language
def message(request: HttpRequest, token: str) -> HttpResponse:
    campaign = _campaign(token)
    participant, error = _participant(request, campaign), None
    if request.method == "POST":
        try:
            joining.write_to_researchers(participant, request.POST.get("text", ""))
            return redirect("crowd:message", token)
        except Refusal as refusal:
            error = refusal
    return _page(request, "message", campaign, sent=participant.messages.order_by("pk"), error=error)
