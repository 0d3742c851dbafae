"""How well two people's cuts of one picture match."""

from collections.abc import Sequence

import numpy as np

from annotation.geometry import Box, box_ious
from crowd.kinds import Json


def matched(cuts: Sequence[Json], others: Sequence[Json], least_iou: float) -> set[int]:
    """The places in `others` that each have a cut of their own with the same sign, and a box that overlaps enough."""
    from scipy.optimize import linear_sum_assignment  # slow to load

    if not cuts or not others:
        return set()
    a, b = (np.array([Box(*cut["box"]).corners for cut in each]) for each in (cuts, others))
    close = box_ious(a[:, None], b[None]) >= least_iou
    alike = close & np.equal.outer([cut["sign"] for cut in cuts], [cut["sign"] for cut in others])
    return {int(j) for i, j in zip(*linear_sum_assignment(alike, maximize=True), strict=True) if alike[i, j]}


def f_measure(cuts: Sequence[Json], others: Sequence[Json], least_iou: float) -> float:
    return 2 * len(matched(cuts, others, least_iou)) / (len(cuts) + len(others)) if cuts or others else 1.0
