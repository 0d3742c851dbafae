"""Logs as one JSON object a line, with nothing in them that names a participant.

An ID can be in an address, a query string, a cookie, a client's address or the text of an error, such as the row that
a database refused. None of these is filtered: each is left out. A request is logged by its route, and an error by its
type and its place in the code.
"""

import json
import logging
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost, ImproperlyConfigured, MiddlewareNotUsed
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse

requests = logging.getLogger("glyphlab.requests")

# Errors that speak of the code or of a service, and never of the data.
_QUOTABLE = (
    AttributeError, DisallowedHost, ImportError, ImproperlyConfigured, InterfaceError, MemoryError, NameError,
    OperationalError, OSError,
)  # fmt: skip
_QUOTABLE_LIBRARIES = ("kombu.", "redis.")


def describe(error: BaseException) -> str:
    kind = type(error)
    if settings.DEBUG:
        return f"{kind.__name__}: {error}"
    if isinstance(error, _QUOTABLE) or kind.__module__.startswith(_QUOTABLE_LIBRARIES):
        first_line = str(error).partition("\n")[0]  # PostgreSQL quotes rows in the later ones
        return f"{kind.__name__}: {first_line}"
    return kind.__name__


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = []
    while error is not None and error not in seen:
        seen.append(error)
        yield error
        error = error.__cause__ or error.__context__


def _facts_of(request: HttpRequest) -> dict[str, Any]:
    if not (match := request.resolver_match):
        return {"method": request.method, "route": None}
    within: dict[str, Any] = {key: match.kwargs[key] for key in ("project", "campaign") if key in match.kwargs}
    return {"method": request.method, "route": f"/{match.route}", **within}


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
    }
    if isinstance(request := getattr(record, "request", None), HttpRequest):  # Django's own messages quote the address
        entry |= {"message": "Request", **_facts_of(request), "status": getattr(record, "status_code", None)}
        entry |= getattr(record, "measures", {})
    else:
        if isinstance(record.args, tuple):
            record.args = tuple(describe(each) if isinstance(each, BaseException) else each for each in record.args)
        entry["message"] = record.getMessage()
    if record.exc_info and record.exc_info[1] is not None:
        entry["errors"] = [
            {"error": describe(error), "at": [_place(frame) for frame in traceback.extract_tb(error.__traceback__)]}
            for error in _with_causes(record.exc_info[1])
        ]
    return entry


def _place(frame: traceback.FrameSummary) -> str:
    return f"{frame.filename}:{frame.lineno} in {frame.name}"


class Formatter(logging.Formatter):
    """JSON for a log collector, and the same facts as plain lines for a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        if not sys.stderr.isatty():
            return json.dumps(entry, default=str)
        errors = entry.pop("errors", [])
        lines = [" ".join(str(value) for key, value in entry.items() if key not in ("logger", "process"))]
        for error in reversed(errors):
            lines += [*(f"    {place}" for place in error["at"]), f"  {error['error']}"]
        return "\n".join(lines)


def log_requests(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    if not requests.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        if (request.path, response.status_code) != ("/health/", 200):
            measures = {"milliseconds": round((time.perf_counter() - began) * 1000)}
            requests.info("", extra={"request": request, "status_code": response.status_code, "measures": measures})
        return response

    return middleware
