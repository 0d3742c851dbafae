"""Proposing blocks from a page's ink: blots of it, cut apart where the least ink joins them."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from annotation.geometry import Box

WORKING_EDGE = 2000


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
    gap = np.ones((max(1, round(height / 20)) | 1, max(1, round(width / 20)) | 1), np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink.astype(np.uint8), gap))
    boxes: list[Box] = []
    for label, (left, top, across, down, _) in enumerate(stats.tolist()):
        if label and across > width / 3 and down > height / 3:
            window = np.s_[top : top + down, left : left + across]
            boxes += _cut(ink[window] & (labels[window] == label), left, top, width, height)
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


def _cut(ink: np.ndarray, left: int, top: int, width: float, height: float) -> Iterator[Box]:
    x, y, across, down = cv2.boundingRect(ink.astype(np.uint8))
    if across < width / 2 or down < height / 2:
        return
    ink, left, top = ink[y : y + down, x : x + across], left + x, top + y
    seams = []
    for axis, length, usual in ((0, across, width), (1, down, height)):
        if length > max(1.5 * usual, 8):
            margin = max(1, int(0.65 * usual))
            profile = np.convolve(ink.mean(axis=axis), np.ones(3) / 3, "same")[margin : length - margin]
            seams.append((profile.min(), axis, margin + int(profile.argmin())))
    if not seams:
        if ink.mean() > 0.12:  # less is a stain, or a stretch of some large drawing
            yield Box(left, top, across, down)
        return
    _, axis, at = min(seams)
    yield from _cut(ink[:at] if axis else ink[:, :at], left, top, width, height)
    yield from _cut(ink[at:] if axis else ink[:, at:], left + at * (1 - axis), top + at * axis, width, height)
