"""For a load balancer or a monitor. Anyone may ask, so it says how each part is, and leaves the why to `doctor`."""

import time

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from glyphlab.doctor import Check, State, computing, examine, services, worst

REMEMBERED_SECONDS = 5
_DEAR: dict[str, Check] = {"broker": services.broker, "storage": services.storage_answers}
_CHEAP: dict[str, Check] = {"database": services.database_answers, "workers": computing.workers_alive}

_remembered: dict[str, State] = {}
_next_look = 0.0


def _states(checks: dict[str, Check]) -> dict[str, State]:
    return {part: worst(findings) for part, findings in examine(checks).items()}


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    global _next_look
    if time.monotonic() >= _next_look:
        _next_look = float("inf")  # a service that hangs holds up one request, and the others go by the last look
        try:
            _remembered.update(_states(_DEAR))
        finally:
            _next_look = time.monotonic() + REMEMBERED_SECONDS
    parts = _states(_CHEAP) | _remembered
    # Answers are taken without the others, so only the database may take this server out of service.
    down = parts["database"] != "ok"
    status = "down" if down else "ok" if set(parts.values()) == {"ok"} else "degraded"
    return JsonResponse({"status": status, **parts}, status=503 if down else 200)
