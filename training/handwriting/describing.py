"""A dataset of text in words and in a chart."""

import unicodedata
from collections import defaultdict

from glyphlab.charts import bar_chart
from training.models import Dataset


def shown(character: str) -> str:
    """Visible on its own."""
    return "␣" if character == " " else "◌" * unicodedata.category(character).startswith("M") + character


def alphabet_chart(dataset: Dataset) -> str:
    characters, counts = [shown(sign["code"]) for sign in dataset.signs], [sign["train"] for sign in dataset.signs]
    return bar_chart(characters, {"training": counts}, x_label="Character", y_label="In training", width=960)


def describe_problems(dataset: Dataset) -> list[str]:
    reasons: dict[str, list[str]] = defaultdict(list)
    for entry in dataset.left_out:
        reasons[entry["reason"]].append(entry["sample"])
    return [f"Left out, with {reason}: {first_few(names)}." for reason, names in reasons.items()] + [
        f"No training sample has “{sign['code']}”, so it will count as an error in {first_few(sign['samples'])}."
        for sign in dataset.signs
        if not sign["train"]
    ]


def first_few(names: list[str], most: int = 20) -> str:
    return "; ".join(names[:most]) + (f"; and {len(names) - most:,} more" if len(names) > most else "")
