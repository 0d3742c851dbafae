"""The paired test that verdicts rest on, and the smallest difference that it can be expected to find.

Ratings of one item hang together, and so do those of one rater. The variance is therefore a two-way cluster jackknife:
leaving out one item at a time, plus one rater at a time, less the part counted in both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from visual.comparison.study import Scores

ALPHA = 0.05
POWER = 0.8
FEWEST_CLUSTERS = 5


@dataclass(frozen=True)
class PairedTest:
    difference: float  # the mean over items
    low: float  # its 95 % interval
    high: float
    effect_size: float | None  # the difference in standard deviations of single answers
    p: float


def paired_test(first: Scores, second: Scores) -> PairedTest | None:
    """Whether items score the same under two conditions. None with too few items or raters.

    Items that lack either condition are left out. A rater may have given both scores of an item, or only one.
    """
    first, second = (one.where(np.isin(one.item, other.item)) for one, other in ((first, second), (second, first)))
    items, item = np.unique(np.concatenate([first.item, second.item]), return_inverse=True)
    raters, rater = np.unique(np.concatenate([first.rater, second.rater]), return_inverse=True)
    if min(len(items), len(raters)) < FEWEST_CLUSTERS:
        return None

    # A cell is all that one rater said of one item: a sum and a count under each condition.
    cells, cell = np.unique(item * len(raters) + rater, return_inverse=True)
    item_of, rater_of = np.divmod(cells, len(raters))
    halves = zip(np.split(cell, [len(first.value)]), (first, second), strict=True)
    in_cell = np.array(
        [np.bincount(at, weights, len(cells)) for at, scores in halves for weights in (scores.value, None)]
    )
    in_item = np.array([np.bincount(item_of, row) for row in in_cell])
    differences = _differences(in_item)
    mean = float(differences.mean())

    without_cell = _differences(in_item[:, item_of] - in_cell)
    lost = np.isnan(without_cell)  # the item has no pair left
    change = np.where(lost, mean, without_cell) - differences[item_of]
    by_item = differences.var(ddof=1) / len(items)
    by_rater, by_cell = (_jackknife(groups, change, lost, len(items)) for groups in (rater_of, np.arange(len(cells))))
    error = np.sqrt(max(by_item + by_rater - by_cell, by_item, by_rater))

    # A few raters who did most of the work are fewer than their number says.
    shares = np.bincount(rater) / len(rater)
    freedom = max(min(len(items), 1 / (shares**2).sum()) - 1, 1)
    # Where every difference is the same, all that can be said is what a sign test on the clusters says.
    p = 2 * stdtr(freedom, -abs(mean) / error) if error > 1e-12 else 2.0**-freedom if abs(mean) > 1e-12 else 1.0
    reach = float(stdtrit(freedom, 1 - ALPHA / 2) * error)
    spreads = [variance for scores in (first, second) if (variance := scores.value.var())]
    effect_size = mean / float(np.sqrt(np.mean(spreads))) if spreads else None
    return PairedTest(mean, mean - reach, mean + reach, effect_size, float(p))


def vote_test(votes: Scores) -> PairedTest | None:
    """Whether votes lean one way."""
    return paired_test(votes, votes._replace(value=np.zeros_like(votes.value)))


def _differences(totals: np.ndarray) -> np.ndarray:
    sums, counts = totals[::2], totals[1::2]
    first, second = sums / np.where(counts > 0, counts, np.nan)
    return np.asarray(first - second)


def _jackknife(groups: np.ndarray, change: np.ndarray, lost: np.ndarray, items: int) -> float:
    shifts = np.bincount(groups, change) / np.maximum(items - np.bincount(groups, lost), 1)
    return float((shifts**2).sum() * (len(shifts) - 1) / len(shifts))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them stays at the level of one test."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1).tolist()


@dataclass(frozen=True)
class Spread:
    """Standard deviations of the difference between two conditions."""

    items: float
    raters: float
    answers: float


def detectable_difference(spread: Spread, items: int, raters: int, answers: float, pairs: int) -> float | None:
    """What a study with that many `answers` for each pair finds four times in five. None if it can give no verdict."""
    if (clusters := min(items, raters)) < FEWEST_CLUSTERS:
        return None
    error = np.sqrt(spread.items**2 / items + spread.raters**2 / raters + spread.answers**2 / answers)
    return float((stdtrit(clusters - 1, 1 - ALPHA / pairs / 2) + stdtrit(clusters - 1, POWER)) * error)
