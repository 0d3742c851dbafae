"""A table of ratings or votes that was collected anywhere."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from glyphlab.errors import Refusal
from glyphlab.tables import read_table
from visual.comparison.findings import analyse
from visual.comparison.study import MAX_CONDITIONS, PREFERENCES, SCALE, Answers
from visual.report.document import MOST_COMMENTED, Commented, Report

MAX_STEPS = 101
LAYOUTS = "item, participant, condition, rating; or item, participant, a, b, preference"
NOT_COUNTED = ("surplus", "excluded", "test")  # a campaign's own export lists those too

Row = dict[str, str]


def table_report(path: Path, scale: range = SCALE) -> Report:
    if not 2 <= len(scale) <= MAX_STEPS:
        raise Refusal(f"A scale runs from its lowest rating to its highest, in 2 to {MAX_STEPS} steps.")
    rows = read_table(path, ["item", "participant"])
    if not rows:
        raise Refusal(f"{path.name} has no rows under its header.")
    columns = rows[0][1].keys()
    singly, in_pairs = {"condition", "rating"} <= columns, {"a", "b", "preference"} <= columns
    if singly == in_pairs:
        raise Refusal(f"{path.name} needs one of these sets of columns: {LAYOUTS}.")

    answers, add = Answers(scale), _add_rating if singly else _add_pair
    comments: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for number, row in rows:
        if row.get("standing", "").lower() in NOT_COUNTED:
            continue
        try:
            item, rater = _cell(row, "item"), _cell(row, "participant")
            add(answers, item, rater, row)
        except Refusal as refusal:
            raise Refusal(f"{path.name}, row {number}: {refusal}") from None
        if sign := row.get("sign"):
            answers.signs[item] = sign
        if row.get("simulated", "").lower() in ("yes", "true", "1"):
            answers.simulated.add(rater)
        if text := row.get("comment"):
            comments[item].append((text, row["condition"] if singly else f"A was {row['a']}, B {row['b']}"))
    _check_conditions(path, list(map(str, answers.conditions)))
    return Report(
        title=f"Ratings in {path.name}",
        findings=analyse(answers.study()),
        item="item",
        commented=[Commented(item, [], comments[item]) for item in sorted(comments)[:MOST_COMMENTED]],
    )


def _add_rating(answers: Answers, item: str, rater: str, row: Row) -> None:
    answers.rate(item, rater, _cell(row, "condition"), _step(row["rating"], "rating", answers.scale))


def _add_pair(answers: Answers, item: str, rater: str, row: Row) -> None:
    left, right = _cell(row, "a"), _cell(row, "b")
    if left == right:
        raise Refusal(f"a and b are both “{left}”.")
    rated = row.get("rating_a") or row.get("rating_b")
    if rated:
        for turn, (condition, column) in enumerate(((left, "rating_a"), (right, "rating_b"))):
            answers.rate(item, rater, condition, _step(row.get(column, ""), column, answers.scale), turn)
    if row["preference"] or not rated:
        answers.vote(item, rater, left, right, _step(row["preference"], "preference", PREFERENCES))


def _cell(row: Row, column: str) -> str:
    if not row[column]:
        raise Refusal(f"the column {column} is empty.")
    return normalize("NFC", row[column])  # an accent may be saved as a letter of its own


@lru_cache(1024)
def _step(text: str, column: str, steps: range) -> int:
    if not text:
        raise Refusal(f"the column {column} is empty. Delete the row if no answer was given.")
    whole = re.fullmatch(r"([+-]?\d{1,9})([.,]0*)?", text.replace("−", "-"))
    if not whole or int(whole[1]) not in steps:
        advice = "Positive is for a, negative for b." if steps is PREFERENCES else "For another scale, give --scale."
        raise Refusal(f"the {column} “{text[:30]}” is not a whole number from {steps[0]} to {steps[-1]}. {advice}")
    return int(whole[1])


def _check_conditions(path: Path, names: list[str]) -> None:
    if not 2 <= len(names) <= MAX_CONDITIONS:
        raise Refusal(f"A comparison takes 2 to {MAX_CONDITIONS} conditions, and {path.name} has {len(names):,}.")
    spellings: dict[str, str] = {}
    for name in names:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise Refusal(f"{path.name} has both “{other}” and “{name}”. Spell each condition one way.")
