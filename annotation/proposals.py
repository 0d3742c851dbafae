"""Proposing blocks from a page's ink: blots that stand free, and where blots touch, the boxes that fit best."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from PIL import Image

from annotation.geometry import Box

WORKING_EDGE = 2000
SEARCH_EDGE = 24  # of a usual block, in the reduced picture that is searched
SEARCH_PIXELS = 1_000_000
RIM = 3  # how far in from each side of a box there must be ink, in those pixels
LEAST_FIT, FIT_OF_A_BLOT = 0.22, 0.38
FOR_SIZE = 0.35  # the power of its area that a box's fit is multiplied by, so that a block wins over its parts
Candidate = tuple[float, Box]


def dark_pixels(image: Image.Image) -> np.ndarray:
    """Darker than the ground near by. The brightest channel is used, in which red rules and washes are pale."""
    grey = np.asarray(image.convert("RGB")).max(axis=2)
    reach = max(15, max(grey.shape) // 50) | 1
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    contrast = cv2.divide(grey, ground, scale=255)
    return contrast < min(cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)[0] + 1, 215)


def propose_blocks(ink: np.ndarray, size: tuple[float, float] | None = None) -> list[Box]:
    """Row by row. `size` is a usual block's width and height, and is otherwise guessed from the blots."""
    width, height = size or _usual_size(ink)
    # A model's size is to be trusted. A guess is nearer to the size of a block's parts.
    factors = 1.1 ** (np.arange(-3, 4) if size else np.arange(-4, 7))
    candidates = [*_blots(ink, width, height), *_windows(ink, width, height, factors)]
    taken, boxes = np.zeros(ink.shape, bool), []
    for _, box in sorted(candidates, key=lambda pair: -pair[0] * (pair[1].width * pair[1].height) ** FOR_SIZE):
        place = taken[box.top : box.top + box.height, box.left : box.left + box.width]
        if place.size and place.mean() < 0.1:
            place[:] = True
            boxes.append(box)
    return sorted(boxes, key=lambda box: (round((box.top + box.height / 2) / height), box.left))


def _usual_size(ink: np.ndarray) -> tuple[float, float]:
    """That of the compact blots which hold the most ink."""
    stats = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:]
    across, down = stats[:, 2], stats[:, 3]
    compact = stats[(across < 2 * down) & (down < 2 * across) & (np.maximum(across, down) < max(ink.shape) / 4)]
    if not len(compact):
        return max(ink.shape) / 8, max(ink.shape) / 8
    width, height = np.quantile(compact[:, 2:4], 0.5, axis=0, weights=compact[:, 4], method="inverted_cdf")
    return max(12.0, float(width)), max(12.0, float(height))


def _blots(ink: np.ndarray, width: float, height: float) -> Iterator[Candidate]:
    gap = np.ones((max(1, round(height / 20)) | 1, max(1, round(width / 20)) | 1), np.uint8)
    for left, top, across, down, _ in cv2.connectedComponentsWithStats(cv2.dilate(ink.astype(np.uint8), gap))[2][1:]:
        held = ink[top : top + down, left : left + across]
        shares = across / width, down / height
        if min(shares) > 0.45 and max(shares) < 3 and held.mean() > 0.12:  # less ink is a stain
            x, y, across, down = cv2.boundingRect(held.astype(np.uint8))
            usual = min(shares) > 0.6 and max(shares) < 2  # others only fill the room that is left
            yield FIT_OF_A_BLOT if usual else 0, Box(int(left) + x, int(top) + y, across, down)


def _windows(ink: np.ndarray, width: float, height: float, factors: np.ndarray) -> Iterator[Candidate]:
    """Boxes of about a block's size that fit better than those near them."""
    scale = min(1, SEARCH_EDGE / np.sqrt(width * height), np.sqrt(SEARCH_PIXELS / ink.size))
    reduced = [max(1, round(edge * scale)) for edge in ink.shape[::-1]]
    small = np.pad(cv2.resize(ink.astype(np.float32), reduced, interpolation=cv2.INTER_AREA), 1)
    sums = cv2.integral(small, sdepth=cv2.CV_32F)
    edges = (np.unique((edge * scale * factors).round().astype(int)).tolist() for edge in (width, height))
    for across, down in product(*edges):
        in_proportion = 0.62 * down * width < across * height < 1.6 * down * width
        if in_proportion and 2 * RIM < across <= reduced[0] and 2 * RIM < down <= reduced[1]:
            fit = _fit(sums, across, down)
            least = LEAST_FIT / (across * down / (width * height * scale**2)) ** FOR_SIZE
            for top, left in np.argwhere((fit > least) & (fit >= cv2.dilate(fit, np.ones((5, 5))))).tolist():
                yield float(fit[top, left]), Box(*(round(value / scale) for value in (left, top, across, down)))


def _fit(sums: np.ndarray, across: int, down: int) -> np.ndarray:
    """For each place of a box of this size: ink along the inside of all four sides, and little just outside them."""
    rows, columns = sums.shape[0] - down - 2, sums.shape[1] - across - 2

    def ink(left: int, top: int, width: int, height: int) -> np.ndarray:
        def corner(x: int, y: int) -> np.ndarray:
            return sums[y + 1 : y + 1 + rows, x + 1 : x + 1 + columns]

        right, bottom = left + width, top + height
        return (corner(right, bottom) - corner(left, bottom) - corner(right, top) + corner(left, top)) / (
            width * height
        )

    inside = np.array(
        [ink(0, y, across, RIM) for y in (0, down - RIM)] + [ink(x, 0, RIM, down) for x in (0, across - RIM)]
    )
    outside = np.array([ink(0, y, across, 1) for y in (-1, down)] + [ink(x, 0, 1, down) for x in (-1, across)])
    sides = np.minimum(inside, 0.5) - 0.9 * outside
    x, y = across // 6, down // 6
    filled = (inside.min(axis=0) > 0.15) & (ink(x, y, across - 2 * x, down - 2 * y) > 0.14)
    undivided = (ink(across // 2 - 2, 0, 4, down) > 0.1) & (ink(0, down // 2 - 2, across, 4) > 0.1)
    return (0.6 * sides.mean(axis=0) + 0.4 * sides.min(axis=0)) * (filled & undivided)
