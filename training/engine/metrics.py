"""How often a classifier is right. Free of torch."""

from dataclasses import dataclass

import numpy as np

from glyphlab.errors import Refusal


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
