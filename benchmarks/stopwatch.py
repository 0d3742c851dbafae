"""Timing requests inside this process, through all the middleware. Each change is rolled back."""

import re
import statistics
import sys
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from django.contrib.messages import ERROR, get_messages
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils.module_loading import import_string

from crowd.models import Campaign, Participant, Sheet
from glyphlab.models import Job

REPEATS = 3
REPEATED_SECONDS = (0.1, 4)  # what is quicker or slower is timed once
MOST_JOB_SECONDS = 300


@dataclass
class Stopwatch:
    client: Any
    wanted: re.Pattern[str]
    show_queries: bool
    of_jobs: bool = False  # whether to time the jobs that a request queues, in place of the request
    ms: dict[str, int] = field(default_factory=dict)
    not_reached: dict[str, str] = field(default_factory=dict)

    def time(self, label: str, addresses: list[str], method: str = "GET", body: Any = None) -> Any:
        """The first of the addresses that answers. Returns that address and its response."""
        for address in addresses:
            seconds, response = self._once(address, method, body)
            if refusal := _refusal(address, method, response):
                self.not_reached.setdefault(label, refusal)
                continue
            self.not_reached.pop(label, None)
            if seconds:
                repeat = not self.of_jobs and REPEATED_SECONDS[0] < seconds < REPEATED_SECONDS[1]
                times = [self._once(address, method, body)[0] for _ in range(REPEATS)] if repeat else [seconds]
                self.ms[label] = round(1000 * statistics.median(times))
                print(f"{self.ms[label]:>7} ms  {label}", file=sys.stderr)
            return address, response
        return None

    def keep(self, label: str, address: str, body: Any, kind: str = "application/json") -> Any:
        """A POST that later requests build on."""
        began = time.monotonic()
        response = self.client.post(address, body, kind)
        assert response.status_code < 400, f"{label} answered {response.status_code}"
        self.ms[label] = round(1000 * (time.monotonic() - began))
        return response

    def _once(self, address: str, method: str, body: Any) -> tuple[float, Any]:
        uploads = [value for value in (body or {}).values() if hasattr(value, "seek")]
        for file in uploads:
            file.seek(0)
        as_json = method != "GET" and address.startswith("/api/") and not uploads
        options = {"content_type": "application/json"} if as_json else {}
        self.client.cookies.pop("messages", None)
        with nullcontext() if method == "GET" else transaction.atomic():
            if method != "GET":
                _make_way(f"{method} {address} {body}")
            with (
                connection.execute_wrapper(self._query),
                patch.object(default_storage, "delete"),
            ):  # no rollback for files
                began = time.monotonic()
                response = getattr(self.client, method.lower())(address, body, **options)
                for _chunk in response.streaming_content if response.streaming else []:
                    pass
                seconds = _run_jobs() if self.of_jobs else time.monotonic() - began
            if method != "GET":
                transaction.set_rollback(True)
        return seconds, response

    def _query(self, execute: Any, sql: str, *arguments: Any) -> Any:
        began = time.monotonic()
        result = execute(sql, *arguments)
        if self.show_queries and (ms := round(1000 * (time.monotonic() - began))) > 50:
            print(ms, "ms:", sql.replace("%s, ", ""), file=sys.stderr)
        return result


def _make_way(request: str) -> None:
    if re.search(r"DELETE \S+/(projects/[^/]+|campaigns/\d+)/\?|(act|settings)/\S* .*'delete'", request):
        Campaign.objects.update(state=Campaign.State.CLOSED)
        Sheet.objects.filter(expires_at__isnull=False).update(expires_at=None)
    elif "bonuses/" in request:
        Participant.objects.update(simulated="", earned=100)


def _refusal(address: str, method: str, response: Any) -> str:
    if response.status_code >= 400:
        said = response.json().get("detail", "") if response.get("Content-Type") == "application/json" else ""
        return f"{response.status_code} {said}".strip()
    if method == "GET" or address.startswith("/api/"):
        return ""
    errors = [str(message) for message in get_messages(response.wsgi_request) if message.level == ERROR]
    return " ".join(errors) or ("the form was refused" if b"errorlist" in response.getvalue() else "")


def _run_jobs() -> float:
    """Those for the short queue, for at most MOST_JOB_SECONDS."""
    began, jobs = time.monotonic(), list(Job.objects.filter(state=Job.State.QUEUED, queue=Job.Queue.SHORT))

    def progress(fraction: float, message: str) -> None:
        if time.monotonic() - began > MOST_JOB_SECONDS:
            print(f"Stopped at {fraction:.0%}:", file=sys.stderr)
            raise TimeoutError

    for job in jobs:
        with suppress(TimeoutError):
            import_string(job.function)(progress, **job.arguments)
    if jobs and connection.vendor == "postgresql":
        connection.check_constraints()  # as a commit would
    return time.monotonic() - began if jobs else 0
