"""Turns marks into ink, with a brush that swells and tapers."""

from dataclasses import dataclass

import cv2
import numpy as np

from annotation.codex.marks import MEDIUM, Mark, as_xy

OVERSAMPLING = 3
NIB_ANGLE = np.exp(0.5j)  # strokes along this direction are thinnest, as from a brush held aslant
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 16, endpoint=False))
_CAP = np.exp(-1j * np.linspace(0, np.pi, 6)[1:-1])


@dataclass(frozen=True)
class Patch:
    """A small piece of a page-sized layer."""

    cover: np.ndarray  # 0 to 1
    left: int
    top: int

    def lay_on(self, layer: np.ndarray) -> None:
        height, width = self.cover.shape
        target = layer[max(self.top, 0) : self.top + height, max(self.left, 0) : self.left + width]
        on_layer = self.cover[max(-self.top, 0) :, max(-self.left, 0) :][: target.shape[0], : target.shape[1]]
        np.maximum(target, on_layer, out=target)


def paint(marks: list[Mark], rng: np.random.Generator) -> Patch:
    everywhere = as_xy(np.concatenate([mark.points for mark in marks]))
    margin = 0.8 * max(mark.width for mark in marks) + 2
    left, top = (int(edge - margin) for edge in everywhere.min(axis=0))
    width, height = (int(extent + margin) for extent in everywhere.max(axis=0) - (left, top))
    canvas = np.zeros((height * OVERSAMPLING, width * OVERSAMPLING), np.uint8)
    for mark in marks:
        points = (mark.points - complex(left, top)) * OVERSAMPLING
        radius = mark.width * OVERSAMPLING / 2 - 0.5  # OpenCV fills half a pixel beyond a polygon
        load = int(rng.integers(215, 256) if mark.width < 2 else rng.integers(240, 256))
        ink = _dab(points[0], radius, rng) if len(points) == 1 else _ribbon(points, radius, rng)
        for shape in (ink, points) if mark.filled else (ink,):
            cv2.fillPoly(canvas, [_sixteenths(shape)], (load,), shift=4)
        if mark.width > MEDIUM:  # a wide ribbon folds over at sharp corners, and the fold is left unfilled
            cv2.polylines(canvas, [_sixteenths(points)], False, (load,), int(radius), shift=4)
    cover = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)
    return Patch(cover / np.float32(255), left, top)


def _sixteenths(points: np.ndarray) -> np.ndarray:
    return as_xy(points * 16).astype(np.int32)


def _dab(centre: complex, radius: float, rng: np.random.Generator) -> np.ndarray:
    size, squash, skew = rng.normal((1, 0, 0), 0.05)
    return centre + radius * (size * _CIRCLE + complex(squash, skew) / _CIRCLE)


def _ribbon(points: np.ndarray, radius: float, rng: np.random.Generator) -> np.ndarray:
    """The edge of one stroke: down one side, round the tip and back up the other."""
    closed = abs(points[0] - points[-1]) < 1e-6
    padded = np.concatenate([points[-2:-1], points, points[1:2]] if closed else [points[:1], points, points[-1:]])
    heading = np.exp(1j * np.angle(padded[2:] - padded[:-2]))
    along = np.arange(len(points)) / (len(points) - 1)
    pressure = 0.6 + 0.62 * np.abs((heading / NIB_ANGLE).imag)
    pressure *= 1 + 0.18 * np.sin(2 * np.pi * (along * (3 if closed else 1) + rng.random()))
    if not closed:
        pressure *= 0.62 + 0.46 * np.sin(np.pi * along**0.7)
    side = 1j * heading * radius * pressure
    if closed:
        return np.concatenate([points + side, (points - side)[::-1]])
    tip, heel = points[-1] + side[-1] * _CAP, points[0] - side[0] * _CAP
    return np.concatenate([points + side, tip, (points - side)[::-1], heel])
