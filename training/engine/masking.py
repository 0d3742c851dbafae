"""The masked crop of Can, Odobez and Gatica-Perez (2017, section VIII). Free of torch."""

import cv2
import numpy as np

Colour = tuple[int, int, int]

PADDING = 1 / 6  # of the long edge, on each side
_DILATION = 1 / 32
_BARK_COLOURS: list[Colour] = [(180, 160, 135), (220, 200, 175), (210, 185, 160)]


def backgrounds(block_threshold: float) -> list[Colour]:
    """The paper's three colours, and a grey that follows the Otsu threshold of the glyph's block."""
    level = round(0.65 * block_threshold)
    return [*_BARK_COLOURS, (level, level, level)]


def padded_square(height: int, width: int) -> tuple[int, int, int]:
    """The edge of the square round a box, and how far it reaches above and left of the box."""
    edge = max(height, width) + 2 * round(PADDING * max(height, width))
    return edge, (edge - height) // 2, (edge - width) // 2


def on_backgrounds(square: np.ndarray, inside: np.ndarray, colours: list[Colour]) -> list[np.ndarray]:
    """The padded square once for each colour, which replaces all that lies beyond the dilated mask."""
    radius = _DILATION * len(square) / (1 + 2 * PADDING)
    kept = cv2.distanceTransform((~inside).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= max(radius, 1)
    return [np.where(kept[..., None], square, np.array(colour, np.uint8)) for colour in colours]


def pad_unmasked(crop: np.ndarray) -> np.ndarray:
    """A crop that has no outline, laid out like the masked ones."""
    height, width = crop.shape[:2]
    edge, above, left = padded_square(height, width)
    square = np.full((edge, edge, 3), _BARK_COLOURS[1], np.uint8)
    square[above : above + height, left : left + width] = crop
    return square
