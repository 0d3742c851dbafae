"""Heatmaps made to order, for test questions and instructions, and how well any heatmap matches a target."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from visual.explain.overlays import IMPORTANT


def heat_on(target: np.ndarray) -> np.ndarray:
    """As smooth as a real one."""
    heat = gaussian_filter(target.astype(np.float32), max(target.shape) / 14)
    return heat / max(heat.max(), 1e-6)


def heat_away_from(target: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A blob far from the target, on as little ink as can be.

    Where there is room it is as large as the one on the target, or the quiz would teach that more colour is better.
    """
    reach = max(target.shape) / 9
    distance = distance_transform_edt(~target) / reach
    row, column = np.unravel_index((distance - 3 * gaussian_filter(ink * 1.0, reach)).argmax(), target.shape)
    rows, columns = np.indices(target.shape)
    cost = np.hypot(rows - row, columns - column) / reach + 10 * (1 - distance).clip(0)
    area = max(1, min((heat_on(target) >= IMPORTANT).sum(), (distance >= 1).sum()))
    cost -= cost.min()
    return np.asarray(IMPORTANT ** ((cost / max(np.sort(cost, axis=None)[area - 1], 1e-6)) ** 3))


def match(heat: np.ndarray, target: np.ndarray) -> float:
    """The f-measure between what a rater sees coloured and the target."""
    coloured = heat >= IMPORTANT
    return float(2 * (coloured & target).sum() / max(coloured.sum() + target.sum(), 1))
