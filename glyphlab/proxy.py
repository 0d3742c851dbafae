"""Living behind a proxy that provides HTTPS."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse


def assume_https(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Unless the proxy says otherwise. One that says nothing would else be redirected to itself for ever."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware
