"""From a scan to what the network sees: ink on nothing, at one size of writing. Free of torch."""

import cv2
import numpy as np

_FAINTEST_INK = 0.15  # contrast is not raised beyond this, or bare paper would become noise
_MAP_SIDE = 1000


def ink_of(grey: np.ndarray, scale: float, line_height: int) -> np.ndarray:
    """uint8, 0 on paper however stained and 255 in the darkest strokes. `line_height` is the one after scaling."""
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    pixels = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC).astype(np.float32)
    low, middle, high = np.percentile(pixels, [2, 50, 98])
    if high - middle > 2 * (middle - low):  # light strokes on a dark ground, as in a rubbing
        pixels = 255 - pixels
    paper = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((line_height // 3 | 1,) * 2, np.uint8))
    ink = 1 - (pixels + 1) / (paper + 1)
    return (255 * (ink / max(float(np.percentile(ink, 99.5)), _FAINTEST_INK)).clip(0, 1)).astype(np.uint8)


def strokes_of(grey: np.ndarray) -> np.ndarray:
    """A small map of where the image has upright edges. Writing has many, and a margin's shadow or a ruling few."""
    scale = min(_MAP_SIDE / max(grey.shape), 1)
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    edges = abs(cv2.Sobel(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), cv2.CV_32F, 1, 0))
    return (edges > max(float(np.percentile(edges, 99.9)) / 4, 1)).astype(np.float32)


def busiest_window(strokes: np.ndarray, shape: tuple[int, ...], height: int, width: int) -> tuple[int, int]:
    """The top and left of the window of that size which holds most strokes, in an image of that shape."""
    scale = np.divide(strokes.shape, shape)
    rows, columns = np.ceil(scale * (height, width)).astype(int)
    held = cv2.blur(strokes, (int(columns), int(rows)), borderType=cv2.BORDER_CONSTANT)
    # Where several hold as much, the middle one does not cut through the writing.
    best = np.argwhere(held >= 0.999 * held.max())
    centre = best[abs(best - np.median(best, axis=0)).sum(1).argmin()] / scale
    top, left = np.clip(centre - (height / 2, width / 2), 0, np.subtract(shape, (height, width)))
    return int(top), int(left)
