"""Asking before paid work is lost. An operation says what would go; the dashboard and the API each put the question."""

from collections.abc import Sequence
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

from glyphlab.errors import Refusal
from glyphlab.security import Handler, may_change

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


class Unconfirmed(Exception):
    """No Refusal, so that code which shows those lets this through."""

    def __init__(self, step: str, goes: Sequence[str], note: str) -> None:
        self.step, self.goes, self.note = step, goes, note

    def __str__(self) -> str:
        return f"{self.step}? This would go: {'; '.join(self.goes)}. {self.note}".strip()


def ask_first(step: str, goes: Sequence[str], note: str = "") -> None:
    """Returns once the person has confirmed. `step` is an order, as in "Delete the page". A job has nobody to ask."""
    if request := _request.get():
        # In the dashboard's address it would outlast a redirect, and answer the next question too.
        sent = request.GET if request.path_info.startswith("/api/") else request.POST
        if sent.get("confirm") != "true":
            raise Unconfirmed(step, goes, note)


def require_unchanged(asked: Sequence[str], now: Sequence[str]) -> None:
    """For a step that is taken some time after its question."""
    if list(asked) != list(now):
        raise Refusal("It has changed since you were asked, so nothing was deleted. Look at it, and ask again.")


def confirmations(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not may_change(request):
            return get_response(request)
        earlier = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(earlier)

    return middleware
