from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation

from glyphlab.security import is_participants


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "The form was too old, or cookies are off. Go back, reload the page, and try again."
    return _page(request, 403, {"exception": advice})


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 404, {})


def _page(request: HttpRequest, status: int, context: dict[str, str]) -> HttpResponse:
    """Participants know nothing of projects or signing in, and may not read English."""
    if not is_participants(request):
        return render(request, f"{status}.html", context, status=status)
    with translation.override(translation.get_language_from_request(request)):
        return render(request, "glyphlab/study_error.html", status=status)
