"""What a run's test glyphs show: sign by sign, confusion by confusion, and beside another run."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from training.engine.metrics import mcnemar, wilson
from training.models import Run

Confusions = Counter[tuple[int, int]]  # test glyphs, by true and guessed label


def confusions(run: Run) -> Confusions:
    return Counter(run.predictions.filter(sample__isnull=False).values_list("sample__label", "label"))


def mistakes(counts: Confusions) -> list[tuple[int, int, int]]:
    """True label, guessed label and glyphs, the commonest first."""
    wrong = [(true, guess, count) for (true, guess), count in counts.items() if true != guess]
    return sorted(wrong, key=lambda mistake: (-mistake[2], mistake))


def by_confusion(counts: Confusions, sign_count: int) -> list[int]:
    """All labels, the most confused first and each near the one that it is taken for."""
    confused = [label for true, guess, _ in mistakes(counts) for label in (true, guess)]
    return list(dict.fromkeys([*confused, *range(sign_count)]))


def by_sign(run: Run, counts: Confusions) -> list[dict[str, Any]]:
    """The signs that were tested, the worst first."""
    rows = [
        sign | {"label": label, "accuracy": right / sign["test"], "interval": wilson(right, sign["test"])}
        for label, sign in enumerate(run.dataset.signs)
        for right in [counts[label, label]]
        if sign["test"]
    ]
    return sorted(rows, key=lambda row: (row["accuracy"], -row["test"], row["code"]))


class SignComparison(NamedTuple):
    code: str
    glyphs: int
    first: int  # named rightly by each run
    second: int


@dataclass(frozen=True)
class Comparison:
    glyphs: int  # that both runs were tested on, under the same label
    first_top1: float
    second_top1: float
    only_first: int  # named rightly by that run alone
    only_second: int
    p: float
    signs: list[SignComparison]  # on which they differ, the largest difference first


def compare(first: Run, second: Run) -> Comparison | None:
    """None for runs that share no test glyph."""
    glyph = "sample" if first.dataset_id == second.dataset_id else "outline__glyph"  # the first spares a large join
    ours, theirs = _verdicts(first, glyph), _verdicts(second, glyph)
    if not (shared := ours.keys() & theirs.keys()):
        return None
    outcomes = Counter((ours[key], theirs[key]) for key in shared)
    glyphs = Counter(code for _, code in shared)
    right, rival = (Counter(key[1] for key in shared if verdicts[key]) for verdicts in (ours, theirs))
    signs = [
        SignComparison(code, n, right[code], rival[code]) for code, n in glyphs.items() if right[code] != rival[code]
    ]
    return Comparison(
        glyphs=len(shared),
        first_top1=right.total() / len(shared),
        second_top1=rival.total() / len(shared),
        only_first=outcomes[True, False],
        only_second=outcomes[False, True],
        p=mcnemar(outcomes[True, False], outcomes[False, True]),
        signs=sorted(signs, key=lambda sign: (-abs(sign.first - sign.second), sign.code)),
    )


def _verdicts(run: Run, glyph_key: str) -> dict[tuple[int, str], bool]:
    rows = run.predictions.filter(sample__isnull=False).values_list(glyph_key, "sample__label", "label")
    codes = [sign["code"] for sign in run.dataset.signs]
    return {(glyph, codes[true]): true == guess for glyph, true, guess in rows}
