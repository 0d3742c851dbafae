"""Contrast enhancement and binarisation, as Thuon, Du and Zhang (2022) compare them. Free of torch.

Every method takes uint8 grey or RGB and gives uint8 grey. A binarised image has ink at 0 and paper at 255.
"""

from collections.abc import Callable

import cv2
import numpy as np

WINDOW = 75
_K = 0.2
_CLAHE_TILES = 8
_SMALLEST_TILE = 32  # pixels; the histogram of a smaller tile is mostly noise
_ROWS_AT_ONCE = 1024  # keeps the float64 sums of a large page small


def grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def clahe(image: np.ndarray) -> np.ndarray:
    rows, columns = (min(_CLAHE_TILES, max(1, edge // _SMALLEST_TILE)) for edge in image.shape[:2])
    return cv2.createCLAHE(clipLimit=2.0, tileGridSize=(columns, rows)).apply(grey(image))


def otsu_threshold(image: np.ndarray) -> float:
    return cv2.threshold(grey(image), 0, 255, cv2.THRESH_OTSU)[0]


def otsu(image: np.ndarray) -> np.ndarray:
    return cv2.threshold(grey(image), 0, 255, cv2.THRESH_OTSU)[1]


def sauvola(image: np.ndarray) -> np.ndarray:
    return _binarise(grey(image), lambda mean, rows: mean)


def wan(image: np.ndarray) -> np.ndarray:
    """Sauvola's rule about the middle of the local mean and maximum, which keeps fainter strokes."""
    window = np.ones((WINDOW, WINDOW), np.uint8)
    return _binarise(grey(image), lambda mean, rows: (cv2.dilate(rows, window) + mean) / 2)


def iepalm(image: np.ndarray) -> np.ndarray:
    return wan(clahe(image))


def _binarise(image: np.ndarray, level: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """Ink is at or under level × (1 + k (σ / 128 − 1)), in windows that are clipped at the border."""

    def sums(values: np.ndarray) -> np.ndarray:
        return cv2.boxFilter(values, -1, (WINDOW, WINDOW), normalize=False, borderType=cv2.BORDER_CONSTANT)

    binary = np.empty_like(image)
    for top in range(0, len(image), _ROWS_AT_ONCE):
        above = min(top, WINDOW // 2)
        rows = image[top - above : top + _ROWS_AT_ONCE + WINDOW // 2]
        values = rows.astype(np.float64)
        area = sums(np.ones_like(values))
        mean = sums(values) / area
        deviation = np.sqrt((sums(values**2) / area - mean**2).clip(0))
        paper = rows > level(mean, rows) * (1 + _K * (deviation / 128 - 1))
        binary[top : top + _ROWS_AT_ONCE] = 255 * paper[above : above + _ROWS_AT_ONCE]
    return binary


METHODS = {"clahe": clahe, "wan": wan, "sauvola": sauvola, "otsu": otsu, "iepalm": iepalm}

# What a recipe's input does to a crop. Colour does nothing.
INPUTS = {"grey": grey, "binary": wan, "iepalm": iepalm}
