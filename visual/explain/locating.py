"""Finding a sign in an uncut block or page.

A classifier knows single glyphs, so it is shown glyph-sized windows. It must call every window something, even bare
paper, so a window counts only as far as it also resembles known examples of the sign.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.ndimage import maximum_filter

from glyphlab.errors import Refusal
from glyphlab.progress import Progress, part, silent, tracked
from training.engine.classifier import Classifier
from visual.explain.grad_cam import grad_cam

MOST_GLYPH_AREAS = 50_000
MOST_FINDS = 80
_SCALES = (0.75, 1, 1.3)
_CELLS = 10  # the edge of a window's thumbnail
_SMOOTH = Image.Resampling.BILINEAR
_GRAIN = 4  # grey levels
_CANDIDATES = 1500
_MOVES = (1 / 6, 1 / 9, 1 / 14)  # by which windows are fitted to their glyphs, as shares of their size
_BATCH = 256
_MOST_OVERLAP = 0.35


@dataclass(frozen=True)
class Find:
    corners: tuple[int, int, int, int]  # left, top, right, bottom
    score: float  # near 1 for a glyph as like the examples as they are like each other


def locate(
    classifier: Classifier,
    picture: np.ndarray,
    target: int,
    examples: Sequence[np.ndarray],
    size: tuple[float, float],
    least: float,
    progress: Progress = silent,
) -> tuple[np.ndarray, list[Find]]:
    """A heatmap of the picture's size, and the finds that score `least` or more, best first.

    `size` is the usual width and height of the sign in this picture.
    """
    judge = _Judge(classifier, picture, target, examples)
    windows = _candidates(picture, examples, size)
    batches = tracked(range(0, len(windows), _BATCH), part(progress, 0, 0.3), "Searching")
    likeness = np.concatenate([judge.likeness(windows[start : start + _BATCH]) for start in batches])
    windows = windows[_apart(windows, likeness)]
    for move in tracked(_MOVES, part(progress, 0.3, 1), "Fitting boxes"):
        windows = judge.refined(windows, move)
    scores = judge.scores(windows)
    kept = [index for index in _apart(windows, scores) if scores[index] >= least]

    heat = np.zeros(picture.shape[:2], np.float32)
    for index, within in zip(kept, grad_cam(classifier, judge.crops(windows[kept]), [target] * len(kept)), strict=True):
        left, top, right, bottom = windows[index]
        heat[top:bottom, left:right] = np.maximum(heat[top:bottom, left:right], within)
    return heat, [Find(tuple(windows[index].tolist()), float(scores[index])) for index in kept]


class _Judge:
    def __init__(
        self, classifier: Classifier, picture: np.ndarray, target: int, examples: Sequence[np.ndarray]
    ) -> None:
        self.classifier, self.picture, self.target = classifier, picture, target
        self.limits = np.array(picture.shape[1::-1])
        self.examples = self._directions(examples)

    def crops(self, windows: np.ndarray) -> list[np.ndarray]:
        return [self.picture[top:bottom, left:right] for left, top, right, bottom in windows]

    def _directions(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        features = self.classifier.features(crops)
        return np.asarray(features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-9))

    def likeness(self, windows: np.ndarray) -> np.ndarray:
        """The cosine with the nearest example."""
        return np.asarray((self._directions(self.crops(windows)) @ self.examples.T).max(axis=1))

    def refined(self, windows: np.ndarray, move: float) -> np.ndarray:
        """Each window, or the best of those that have one edge moved or are shifted, by this share of its size."""
        steps = np.array([*np.eye(4), [1, 0, 1, 0], [0, 1, 0, 1]])
        reach = np.tile(windows[:, 2:] - windows[:, :2], 2)[:, None] * move
        tried = (windows[:, None] + np.concatenate([np.zeros((1, 4)), steps, -steps]) * reach).round().astype(int)
        tried[..., :2] = tried[..., :2].clip(0, self.limits - 1)
        tried[..., 2:] = tried[..., 2:].clip(tried[..., :2] + 1, self.limits)
        best = self.likeness(tried.reshape(-1, 4)).reshape(len(windows), -1).argmax(axis=1)
        return np.asarray(tried[np.arange(len(windows)), best])

    def scores(self, windows: np.ndarray) -> np.ndarray:
        """The sign's probability, cut down where a window is less like the examples than they are like each other."""
        among = self.examples @ self.examples.T - 2 * np.eye(len(self.examples))
        usual_gap = 1 - np.quantile(among.max(axis=1), 0.25) if len(among) > 1 else 1
        closeness = (max(usual_gap, 1e-6) / (1 - self.likeness(windows)).clip(1e-6)).clip(max=1)
        return np.asarray(self.classifier.probabilities(self.crops(windows))[:, self.target] * closeness)


def _candidates(picture: np.ndarray, examples: Sequence[np.ndarray], size: tuple[float, float]) -> np.ndarray:
    """The windows whose thumbnails correlate best with an example's. This bounds the network's work on any page."""
    limits, grey = np.array(picture.shape[1::-1]), Image.fromarray(picture).convert("L")
    if (room := limits.prod() / (size[0] * size[1])) > MOST_GLYPH_AREAS:
        raise Refusal(
            f"This picture has room for {room:,.0f} glyphs of that size, and the limit is {MOST_GLYPH_AREAS:,}. "
            "Search a part of it, or check the glyphs' size."
        )
    thumbnails = [Image.fromarray(each).convert("L").resize((_CELLS, _CELLS), _SMOOTH) for each in examples]
    templates, windows, matches = _patterns(np.array(thumbnails)), [], []
    for scale in _SCALES:
        cells = (limits / size / scale * _CELLS).round().astype(int).clip(_CELLS)
        views = sliding_window_view(np.asarray(grey.resize(cells.tolist(), _SMOOTH)), (_CELLS, _CELLS))
        match = np.array([(_patterns(row) @ templates.T).max(axis=1) for row in views])
        peaks = match == maximum_filter(match, 3)
        corners = np.argwhere(peaks)[:, ::-1]
        edges = np.hstack([corners, corners + _CELLS]) * np.tile(limits / cells, 2)
        windows.append(np.hstack([np.floor(edges[:, :2]), np.ceil(edges[:, 2:]).clip(max=limits)]).astype(int))
        matches.append(match[peaks])
    return np.asarray(np.concatenate(windows)[np.argsort(-np.concatenate(matches), kind="stable")[:_CANDIDATES]])


def _patterns(thumbnails: np.ndarray) -> np.ndarray:
    """Vectors whose products are correlations. The grain of bare paper stays faint."""
    flat = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    flat -= flat.mean(axis=1, keepdims=True)
    return np.asarray(flat / (flat.std(axis=1, keepdims=True) + _GRAIN))


def _apart(windows: np.ndarray, scores: np.ndarray) -> list[int]:
    """The best windows, leaving out each that shares much of its area with a better one."""
    areas, waiting, kept = (windows[:, 2:] - windows[:, :2]).prod(axis=1), np.argsort(-scores), list[int]()
    while len(waiting) and len(kept) < MOST_FINDS:
        kept.append(best := waiting[0])
        ends, starts = (
            np.minimum(windows[waiting, 2:], windows[best, 2:]),
            np.maximum(windows[waiting, :2], windows[best, :2]),
        )
        shared = (ends - starts).clip(0).prod(axis=1)
        waiting = waiting[shared <= _MOST_OVERLAP * np.minimum(areas[waiting], areas[best])]
    return kept
