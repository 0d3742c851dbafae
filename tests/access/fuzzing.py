"""Requests that schemathesis makes up from the API's own description, aimed at rows that are really there."""

import os
from collections import Counter

import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

DEPTH = int(os.environ.get("FUZZ_DEPTH", 1))  # times the usual number of examples
NAMES = [("report/", "report.html"), ("analysis/", "accuracy"), ("heatmaps/", "continuous")]


def in_the_path(world, path):
    ids = world.ids | {"project": world.project.slug, "other": world.ids["second_sign"], "index": 0, "number": 1}
    ids |= {"second": ids["second_run"], "name": next((name for part, name in NAMES if part in path), "")}
    for kind in ("rating", "collection"):
        if f"{kind}-campaigns/" in path:
            ids |= {"campaign": ids[kind], "item": ids[f"{kind}_item"], "question": ids[f"{kind}_question"]}
    return ids | ({"job": ids["transcriptions"]} if "transcriptions/" in path else {})


def in_the_body(world, ids):
    lists = {"runs": [ids["run"], ids["second_run"]], "items": [ids["item"]], "glyphs": [ids["glyph"]]}
    single = {name: ids[name] for name in ("run", "campaign", "item", "region")}
    return lists | single | {"sign": world.code, "where": f"block-{ids['block']}", "box": [5, 5, 40, 40]}


def fuzz(world, token):
    """Returns how often each operation gave each status. No job is run, so nothing is fetched."""
    schema, statuses = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler()), {}
    for operation in (found.ok() for found in schema.get_all_operations()):
        statuses[operation.label] = _fuzz_operation(operation, world, {"Authorization": f"Bearer {token}"})
    return statuses


def _fuzz_operation(operation, world, headers):
    modes = schemathesis.GenerationMode if operation.body else [schemathesis.GenerationMode.POSITIVE]
    ids, statuses = in_the_path(world, operation.path), Counter()
    fields = in_the_body(world, ids)

    @settings(
        max_examples=(8 if operation.body else 1) * DEPTH,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.booleans())
    def survives(case, as_generated):
        case.path_parameters = {name: ids[name] for name in case.path_parameters}
        if isinstance(case.body, dict) and not as_generated:
            case.body = {name: fields.get(name, value) for name, value in case.body.items()}
        with transaction.atomic():
            status = case.call(headers=headers).status_code
            transaction.set_rollback(True)
        statuses[status] += 1
        assert status < 500, (operation.label, case.path_parameters, case.query, case.body)

    survives()
    return statuses
