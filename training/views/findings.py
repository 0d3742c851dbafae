import math
from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from glyphlab.access import MemberRequest, project_view
from glyphlab.keys import key_of
from glyphlab.models import Project
from glyphlab.paging import page_of
from training import findings
from training.engine.recipes import Recipe
from training.runs import runs_of, trained
from training.views.predictions import with_codes
from training.views.runs import finished_run

FEW_SIGNS, MOST_SIGNS = 20, 200  # in the confusion table, at first and when all are asked for


def _scatter(signs: list[dict[str, Any]]) -> dict[str, Any]:
    """Places in the chart's own units, with the training glyphs on a logarithmic axis."""
    least = min(sign["train"] for sign in signs)
    most = max(10 * least, *(sign["train"] for sign in signs))

    def x(count: int) -> float:
        return 70 + 710 * math.log(count / least, most / least)

    ticks = [factor * 10**power for power in range(7) for factor in (1, 2, 5)]
    return {
        "points": [(x(sign["train"]), 215 - 200 * sign["accuracy"], sign) for sign in signs],
        "x_ticks": [(x(count), count) for count in ticks if least <= count <= most],
        "y_ticks": [(215 - 2 * percent, percent) for percent in range(0, 101, 25)],
    }


@project_view
def signs(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = finished_run(project, pk)
    rows = findings.by_sign(run, findings.confusions(run))
    return render(request, "training/signs.html", {"run": run, "signs": rows, **_scatter(rows)})


@project_view
def confusions(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = finished_run(project, pk)
    counts, signs = findings.confusions(run), run.dataset.signs
    labels = findings.by_confusion(counts, len(signs))[: MOST_SIGNS if "all" in request.GET else FEW_SIGNS]

    def cells(true: int) -> list[tuple[int, int, int, str]]:
        """Only those that hold glyphs, each with the number of empty ones before it."""
        filled = [(column, guess) for column, guess in enumerate(labels) if counts[true, guess]]
        before = [-1, *(column for column, _ in filled)]
        return [
            (column - last - 1, guess, counts[true, guess], shade(true, guess))
            for (column, guess), last in zip(filled, before, strict=False)
        ]

    def shade(true: int, guess: int) -> str:
        share = counts[true, guess] / signs[true]["test"]
        return "right" if true == guess else f"wrong-{1 + (share >= 0.05) + (share >= 0.25)}"

    context = {
        "run": run,
        "codes": [signs[label]["code"] for label in labels],
        "rows": [(true, signs[true]["code"], cells(true)) for true in labels],
        "mistakes": [
            (true, guess, signs[true], signs[guess], count) for true, guess, count in findings.mistakes(counts)[:15]
        ],
    }
    return render(request, "training/confusions.html", context)


@project_view
def cell(request: MemberRequest, project: Project, pk: int, true: int, guess: int) -> HttpResponse:
    run = finished_run(project, pk)
    if max(true, guess) >= len(signs := run.dataset.signs):
        raise Http404
    page = page_of(request, run.predictions.filter(sample__label=true, label=guess).order_by("-confidence", "pk"), 60)
    examples = run.dataset.samples.filter(label=guess).exclude(label=true).order_by("side", "index")[:8]
    context = {"true": signs[true], "guess": signs[guess], "page": page, "examples": examples}
    return render(request, "training/cell.html", {"run": run, "predictions": with_codes(run, page), **context})


@project_view
def compare(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = finished_run(project, pk)
    others = trained(runs_of(project)).exclude(pk=pk).defer("epochs")
    number = key_of(request.GET.get("with"))
    other = finished_run(project, number) if number else others.filter(dataset=run.dataset).first()
    context: dict[str, Any] = {"run": run, "others": others[:200], "other": other}
    if other:
        context["comparison"] = findings.compare(run, other)
        # A stored recipe lacks the settings that are newer than it.
        ours, theirs = (asdict(Recipe(**each.recipe)) for each in (run, other))
        context["differences"] = [(name, value, theirs[name]) for name, value in ours.items() if value != theirs[name]]
    return render(request, "training/compare.html", context)
