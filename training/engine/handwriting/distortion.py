"""Redrawing writing as another hand or pen might have left it, and putting samples of any size into one batch."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

_SLANT, _STRETCH, _HEIGHT, _WOBBLE, _SAG = 0.35, 0.2, 0.12, 0.04, 0.07  # the last two in line heights
_BLOTS = 0.4  # for each line height squared
_TOO_LONG_TO_BEND = 32_767  # pixels, for OpenCV. A line whose outline is a hairline is enlarged so far


def distort(ink: np.ndarray, line_height: int, strength: float, random: np.random.Generator) -> np.ndarray:
    """float32 from 0 to 1. Its size changes with the writing's."""
    image = ink.astype(np.float32) / 255
    if not strength:
        return image
    return _other_pen(_other_hand(image, line_height, strength, random), line_height, strength, random)


def _other_hand(image: np.ndarray, line_height: int, strength: float, random: np.random.Generator) -> np.ndarray:
    slant, stretch, height = random.uniform(-strength, strength, 3) * (_SLANT, _STRETCH, _HEIGHT)
    rows = math.ceil(image.shape[0] * math.exp(height))
    columns = math.ceil(image.shape[1] * math.exp(stretch) + abs(slant) * rows)
    if max(rows, columns, *image.shape) >= _TOO_LONG_TO_BEND:
        return image

    def field(spacing_down: float, spacing_across: float, size: float) -> np.ndarray:
        shape = int(rows / (spacing_down * line_height)) + 2, int(columns / (spacing_across * line_height)) + 2
        knots = random.standard_normal(shape, np.float32) * np.float32(size * strength * line_height)
        return cv2.resize(knots, (columns, rows), interpolation=cv2.INTER_CUBIC)

    y, x = np.mgrid[:rows, :columns].astype(np.float32)
    from_x = (x + slant * (y - rows / 2) - abs(slant) * rows / 2) / math.exp(stretch) + field(0.35, 0.35, _WOBBLE * 0.7)
    from_y = y / math.exp(height) + field(0.35, 0.35, _WOBBLE * 0.5) + field(4, 2.5, _SAG)
    return cv2.remap(image, from_x.astype(np.float32), from_y.astype(np.float32), cv2.INTER_LINEAR)


def _other_pen(image: np.ndarray, line_height: int, strength: float, random: np.random.Generator) -> np.ndarray:
    nib = np.ones(((2, 1), (1, 2), (2, 2), (2, 2))[random.integers(4)], np.uint8)
    broader = random.uniform(-0.6, 0.8) * min(strength, 1)
    image = cv2.addWeighted(
        image, 1 - abs(broader), (cv2.dilate if broader > 0 else cv2.erode)(image, nib), abs(broader), 0
    )
    image = image ** math.exp(0.4 * strength * random.uniform(-1, 1)) * math.exp(0.2 * strength * random.uniform(-1, 1))
    for _ in range(random.poisson(_BLOTS * strength * image.size / line_height**2)):
        top, left = random.integers(image.shape)
        rows, columns = (random.uniform(0.08, (0.35, 0.2)) * line_height).astype(int)
        image[top : top + rows, left : left + columns] = 0
    return image


def padded(images: Sequence[np.ndarray], rows: int, columns: int, random: np.random.Generator) -> np.ndarray:
    """Each image at a random place on a bare sheet of that size."""
    batch = np.zeros((len(images), 1, rows, columns), np.float32)
    for sheet, image in zip(batch[:, 0], images, strict=True):
        top, left = random.integers(np.subtract(sheet.shape, image.shape) + 1)
        sheet[top : top + image.shape[0], left : left + image.shape[1]] = image
    return batch
