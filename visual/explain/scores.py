"""A heatmap against a mask of diagnostic parts. Free of torch."""

from typing import NamedTuple

import numpy as np

from visual.explain.overlays import IMPORTANT


class PartScore(NamedTuple):
    precision: float  # of the coloured pixels. An empty map scores 0
    recall: float
    peak_inside: bool  # a hit


def part_score(heat: np.ndarray, parts: np.ndarray) -> PartScore:
    coloured = heat >= IMPORTANT
    shared = int((coloured & parts).sum())
    peak_inside = bool(shared and parts[heat == heat.max()].mean() >= 0.5)  # a peak may be a plateau
    return PartScore(shared / max(int(coloured.sum()), 1), shared / max(int(parts.sum()), 1), peak_inside)


def centred_blob(heat: np.ndarray) -> np.ndarray:
    """A map that colours as many pixels as this one, in an oval round the middle."""
    rows, columns = ((np.arange(length) + 0.5) / length - 0.5 for length in heat.shape)
    ranks = np.empty(heat.size)
    ranks[np.hypot(rows[:, None], columns).argsort(axis=None, kind="stable")] = np.arange(heat.size)
    area = int((heat >= IMPORTANT).sum())
    return np.where(ranks < area, 1 - (1 - IMPORTANT) * ranks / max(area, 1), 0).reshape(heat.shape)
