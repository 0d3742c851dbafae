"""Writes one sign into one slot, never twice alike, and traces what was written."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from shapely.affinity import translate

from annotation.codex.brush import Patch, paint
from annotation.codex.marks import as_xy, moved, points_of
from annotation.codex.signs import Sign

MAX_VERTICES = 40


@dataclass(frozen=True)
class Written:
    sign: Sign
    variant: int
    ink: Patch
    outline: shapely.Polygon
    part: shapely.Polygon

    def nudged(self, right: int, down: int) -> "Written":
        ink = Patch(self.ink.cover, self.ink.left + right, self.ink.top + down)
        outline, part = translate(self.outline, right, down), translate(self.part, right, down)
        return Written(self.sign, self.variant, ink, outline, part)


def write(
    sign: Sign, variant: int, corner: complex, size: complex, rng: np.random.Generator, jitter: float = 1
) -> Written:
    marks = sign.variants[variant]
    slant, bend = jitter * rng.normal(-0.03, 0.035), jitter * rng.normal(0, 1.3, (3, 2)) @ np.array([1, 1j])
    waves, phases = rng.normal(0, 0.04, (2, 3)), rng.uniform(0, 2 * np.pi, 3)

    def waver(points: np.ndarray) -> np.ndarray:
        return points + slant * points.imag + np.sin(as_xy(points) @ waves + phases) @ bend

    wavered = as_xy(waver(np.concatenate([mark.points for mark in marks])))
    weight = (size.real * size.imag / np.ptp(wavered, axis=0).prod()) ** 0.5 * (1.1 + jitter * rng.uniform(-0.12, 0.15))
    inset = 2.6 * weight  # half a contour's width, so that the ink's edge meets the slot's
    low, scale = wavered.min(axis=0), (np.array([size.real, size.imag]) - 2 * inset) / np.ptp(wavered, axis=0)

    def place(points: np.ndarray) -> np.ndarray:
        return corner + ((as_xy(waver(points)) - low) * scale + inset) @ np.array([1, 1j])

    ink = paint(moved(marks, place, weight), rng)
    outline = _trace(ink)
    part = shapely.Polygon(as_xy(place(points_of(sign.part)))) & outline
    return Written(sign, variant, ink, outline, max(shapely.get_parts(part), key=shapely.area))


def _trace(ink: Patch) -> shapely.Polygon:
    contours, _ = cv2.findContours((ink.cover > 0.25).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    centres = max(contours, key=cv2.contourArea)[:, 0] + (ink.left + 0.5, ink.top + 0.5)
    edge = shapely.Polygon(centres).buffer(0.9, quad_segs=1)  # from the pixels' centres to their far edges
    edge = shapely.Polygon(max(shapely.get_parts(edge), key=shapely.area).exterior)
    tolerance = 0.8
    while len((outline := edge.simplify(tolerance)).exterior.coords) > MAX_VERTICES:
        tolerance += 0.25
    return outline
