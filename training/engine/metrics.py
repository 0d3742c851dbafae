"""How often a classifier is right. Free of torch."""

import math
from dataclasses import dataclass

import numpy as np

from glyphlab.errors import Refusal

_Z = 1.959964  # 95 % of a normal distribution lies within so many deviations


@dataclass(frozen=True)
class Scores:
    top1: float
    top5: float
    class_average: float  # the mean of each sign's own top-1, over the signs that occur in the labels


def score(probabilities: np.ndarray, labels: np.ndarray) -> Scores:
    """Of two equally likely signs the earlier one ranks first, as with `argmax`."""
    if len(labels) == 0:
        raise Refusal("There are no glyphs to measure accuracy on.")
    ranking = np.argsort(-probabilities, axis=1, kind="stable")
    hits = ranking[:, :5] == labels[:, None]
    right = hits[:, 0]
    return Scores(
        top1=float(right.mean()),
        top5=float(hits.any(axis=1).mean()),
        class_average=float(np.mean([right[labels == sign].mean() for sign in np.unique(labels)])),
    )


def likeliest(probabilities: np.ndarray) -> list[tuple[int, float]]:
    """One glyph's five likeliest labels, each with its probability."""
    best = np.argsort(-probabilities, kind="stable")[:5].tolist()
    return [(label, round(float(probabilities[label]), 5)) for label in best]


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95 % interval of a share."""
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def intervals(probabilities: np.ndarray, labels: np.ndarray) -> dict[str, tuple[float, float]]:
    """95 % intervals for each of the scores."""
    scores, count = score(probabilities, labels), len(labels)
    tested = np.bincount(labels)
    right = np.bincount(labels, probabilities.argmax(axis=1) == labels)[tested > 0]
    # Half a success and half a failure more, or a sign with one test glyph would seem to be measured exactly.
    shares = (right + 0.5) / (tested[tested > 0] + 1)
    half = _Z * math.sqrt((shares * (1 - shares) / tested[tested > 0]).sum()) / len(shares)
    return {
        "top1": wilson(round(scores.top1 * count), count),
        "top5": wilson(round(scores.top5 * count), count),
        "class_average": (max(0.0, scores.class_average - half), min(1.0, scores.class_average + half)),
    }


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p for two classifiers, from the glyphs that only one of them named rightly."""
    from scipy.special import bdtr  # slow to import

    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))
