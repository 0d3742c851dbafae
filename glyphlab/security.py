"""The content security policy: no inline script or style, and nothing from another host."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def is_participants(request: HttpRequest) -> bool:
    return request.path_info.startswith("/study/")


def may_change(request: HttpRequest) -> bool:
    """Whether it may be a researcher's change. Participants' requests are kept clear of what watches those."""
    return request.method not in ("GET", "HEAD") and not is_participants(request)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return middleware
