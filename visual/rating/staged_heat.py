"""Heatmaps made to order, for test questions and instructions, and how well any heatmap matches a target."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from visual.explain.overlays import IMPORTANT


def heat_on(target: np.ndarray) -> np.ndarray:
    """As smooth as a real one."""
    heat = gaussian_filter(target.astype(np.float32), max(target.shape) / 14)
    return heat / max(heat.max(), 1e-6)


def heat_away_from(target: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A blob far from the target, on as little ink as can be."""
    reach = max(target.shape) / 9
    remoteness = distance_transform_edt(~target) / reach - 3 * gaussian_filter(ink.astype(np.float32), reach)
    row, column = np.unravel_index(remoteness.argmax(), target.shape)
    rows, columns = np.indices(target.shape)
    return np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / (2 * reach**2))


def match(heat: np.ndarray, target: np.ndarray) -> float:
    """The f-measure between what a rater sees coloured and the target."""
    coloured = heat >= IMPORTANT
    return float(2 * (coloured & target).sum() / max(coloured.sum() + target.sum(), 1))
