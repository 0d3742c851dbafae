"""Runs' predictions as tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from annotation.formats.exports import save_csv
from glyphlab.models import Project
from training.models import Run
from training.runs import runs_of, trained


def prediction_table(run: Run) -> tuple[str, list[str], Iterator[list[Any]]]:
    """Its file's name, its header and its rows."""
    codes, synthetic = [sign["code"] for sign in run.dataset.signs], run.dataset.project.synthetic
    ranks = [f"{column}_{rank}" for rank in range(1, min(len(codes), 5) + 1) for column in ("sign", "probability")]
    named = run.predictions.filter(outline__current=True).order_by("outline__glyph")
    glyph = "outline__glyph", "outline__glyph__page__name", "outline__glyph__sign__code"
    rows = (
        [*facts, *(cell for label, chance in orjson.loads(guesses) for cell in (codes[label], chance)), synthetic]
        for *facts, guesses in named.values_list(*glyph, Cast("guesses", TextField())).iterator()
    )
    return f"run-{run.pk}-predictions.csv", ["glyph", "page", "labelled", *ranks, "synthetic"], rows


def write_prediction_tables(project: Project, folder: Path) -> None:
    for run in trained(runs_of(project)):
        if run.predictions.exists():
            name, header, rows = prediction_table(run)
            save_csv(folder / name, header, rows)
