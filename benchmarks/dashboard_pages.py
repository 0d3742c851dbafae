"""Times every page, API call and command in one very large (synthetic) project.

The routes come from the resolver, so a new one is timed, or else named as not reached. Requests go through all the
middleware inside this process, and each change is rolled back. The figures are printed slowest first.
"""

import argparse
import inspect
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from crowd_staging import installed
from django.db import transaction

if TYPE_CHECKING:
    from stopwatch import Stopwatch

PARTS = ("pages", "api", "crowd", "forms", "changes", "jobs", "downloads", "commands")
DOWNLOAD = re.compile(r"(judgments|predictions)\.csv$|report/<name>$")


def _methods(pattern: Any) -> list[str]:
    view = getattr(pattern.callback, "cls", None)
    methods = [name.upper() for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)]
    # A page of the dashboard takes a form if its code speaks of one.
    return methods or ["GET", *["POST"] * bool(re.search(r"POST|_edit\(", inspect.getsource(pattern.callback)))]


def _requests(examples: Any, part: str) -> Iterator[tuple[str, str, str, list[str]]]:
    from addresses import routes

    for route, pattern in routes():
        for method in _methods(pattern):
            for label, addresses in examples.addresses(route):
                kind = "downloads" if DOWNLOAD.search(label) else "api" if route.startswith("/api/") else "pages"
                if method != "GET":
                    kind = (
                        "changes"
                        if route.startswith("/api/")
                        else "forms"
                        if re.match("/projects/(?!.*/preview/)", route)
                        else ""
                    )
                if kind == ("changes" if part == "jobs" else part):
                    yield method, re.sub(r"<\w+:", "<", route), label, addresses


def time_requests(watch: "Stopwatch", examples: Any, part: str) -> None:
    from addresses import QUERIES, first_query
    from api_changes import bodies
    from form_changes import forms

    known = forms(examples) if part == "forms" else bodies(examples)
    for method, route, label, addresses in _requests(examples, part):
        if method != "GET":
            ends = [key for key in known if key.startswith(method) and route.endswith(key.split()[1])]
            for body in (each := known[max(ends, key=len)] if ends else [{}]):
                variant = " {}={}".format(*next(iter(body.items()))) if len(each) > 1 else ""
                sent = body | {"confirm": "true"} if part == "forms" else body
                if watch.wanted.search(name := f"{method} {label}{variant}"):
                    watch.time(name, [f"{address}?confirm=true" for address in addresses], method, sent)
        elif watch.wanted.search(f"GET {label}") and (
            found := watch.time(label, [a + first_query(route, examples) for a in addresses])
        ):
            address, response = found
            queries = [query for end in QUERIES if route.endswith(end) for query in QUERIES[end]]
            if not response.streaming and re.search(rb"[?&;]page=2", response.content):
                queries.append("page=last" if part == "api" else "page=999999")
            for query in queries:
                watch.time(f"{label}?{query}", [f"{address}?{query}"])


def time_the_crowd(watch: "Stopwatch", project: Any) -> None:
    """A newcomer's way through the quiz of each open campaign."""
    from crowd.kinds import Behaviour, kind_of
    from crowd.models import Campaign, Lease

    for campaign in project.campaigns.filter(state="running"):
        with transaction.atomic():
            Campaign.objects.update(min_seconds=0)
            study, label = f"/study/{campaign.token}/", f"/study/{campaign.pk}/"
            watch.keep(f"POST {label}", study, "consent=yes", "application/x-www-form-urlencoded")
            watch.time(f"{label} (the task)", [study])
            watch.time(f"{label}message/", [f"{study}message/"])
            for item in watch.keep(f"POST {label}sheet/", f"{study}sheet/", {}).json()["items"]:
                lease = Lease.objects.get(pk=item["id"])
                answer = kind_of(campaign).simulate(lease.item, lease.secret, Behaviour.CAREFUL, Random(0))
                watch.keep(f"POST {label}answers/<lease>/", f"{study}answers/{lease.pk}/", answer)
            watch.keep(f"POST {label}leave/", f"{study}leave/", {})
            transaction.set_rollback(True)


def _signed_in(project: Any) -> Any:
    from django.test import Client

    from glyphlab.accounts import administrator
    from glyphlab.members import issue_token

    headers = {"Host": "localhost", "Authorization": f"Bearer {issue_token(project, administrator(), 'Benchmark')}"}
    client = Client(headers=headers | {"Prefer": "respond-async"}, raise_request_exception=False)
    client.force_login(administrator())
    return client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glyphs", type=int, default=200_000)
    parser.add_argument("--judgments", type=int, default=1_000_000, help="in the outline campaign")
    parser.add_argument("--ratings", type=int, default=50_000, help="judgments in the rating campaign")
    parser.add_argument("--postgresql", action="store_true", help="start PostgreSQL and Redis, in place of SQLite")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="stage the project here, or use the one that is")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for what to time")
    parser.add_argument("--queries", action="store_true", help="print each query that takes over 50 ms")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        (folder := (options.keep or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        with installed(folder, production=options.postgresql):
            from addresses import Examples
            from large_commands import time_commands
            from large_project import large_project, sizes
            from stopwatch import Stopwatch

            project = large_project(options.glyphs, options.judgments, options.ratings)
            report: dict[str, Any] = {"rows": sizes()}
            examples, client = Examples(project), _signed_in(project)
            for part in options.parts:
                watch = Stopwatch(client, re.compile(options.only), options.queries, of_jobs=part == "jobs")
                if part == "commands":
                    report[part] = time_commands(project, watch.wanted)
                    continue
                if part == "crowd":
                    time_the_crowd(watch, project)
                else:
                    time_requests(watch, examples, part)
                # A route for one kind of campaign refuses the others.
                reached = {re.sub(r"/\d/", "/", label) for label in watch.ms}
                missed = {re.sub(r"/\d/", "/", label): why for label, why in watch.not_reached.items()}
                missed = {label: why for label, why in missed.items() if label not in reached}
                report[part] = {"ms": dict(sorted(watch.ms.items(), key=lambda pair: -pair[1])), "not_reached": missed}
    print(json.dumps(report, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
