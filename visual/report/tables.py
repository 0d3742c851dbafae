"""The report's numbers as flat records, for CSV and JSON."""

from dataclasses import asdict, fields
from typing import Any

from visual.comparison.findings import Comparison, Findings
from visual.comparison.paired import PairedTest

Record = dict[str, Any]
VOTE_COLUMNS = ("a_much", "a_slightly", "same", "b_slightly", "b_much")


def tables_of(found: Findings) -> dict[str, list[Record]]:
    return {
        "comparisons": [_comparison(each) for each in found.comparisons],
        "conditions": [
            {"condition": each.name, "ratings": each.ratings, "mean": each.mean, "positive": each.positive}
            | {"items_positive": each.items_positive}
            | {f"rated_{step}": count for step, count in zip(found.scale, each.histogram, strict=True)}
            for each in found.conditions
        ],
        "signs": [
            {"a": each.a, "b": each.b, "sign": sign, **asdict(tally)}
            for each in found.comparisons
            for sign, tally in each.by_sign
        ],
        "ranking": [asdict(rank) for rank in found.ranking],
    }


def rater_measures(found: Findings) -> Record:
    parts = asdict(found.part_agreement) if found.part_agreement else {}
    return {
        "rating_alpha": found.rating_alpha,
        "vote_alpha": found.vote_alpha,
        **_test("side_bias", found.side_bias),
        **_test("order_bias", found.order_bias),
        **{f"parts_{name}": parts.get(name) for name in ("correlation", "same_choice")},
    }


def _comparison(each: Comparison) -> Record:
    return {
        "a": each.a,
        "b": each.b,
        "winner": each.winner,
        **_test("paired", each.test),
        "holm_p": each.holm_p,
        "ks_statistic": each.ks_statistic,
        "ks_p": each.ks_p,
        **asdict(each.tally),
        **dict(zip(VOTE_COLUMNS, each.votes, strict=True)),
        **_test("votes", each.vote_test),
    }


def _test(prefix: str, test: PairedTest | None) -> Record:
    return {f"{prefix}_{field.name}": getattr(test, field.name, None) for field in fields(PairedTest)}
