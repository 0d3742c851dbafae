"""Flakes the plaster off one glyph."""

import cv2
import numpy as np
import shapely

from annotation.codex.brush import Patch
from annotation.codex.glyphs import Written
from annotation.codex.paper import noise, ramp

SHARE_LOST = {1: 0.0, 2: 0.1, 3: 0.25, 4: 0.45, 5: 0.72}
CHANCES = [0.7, 0.18, 0.075, 0.03, 0.015]


def random_level(rng: np.random.Generator) -> int:
    return int(rng.choice(list(SHARE_LOST), p=CHANCES))


def flake(glyph: Written, level: int, rng: np.random.Generator) -> Patch:
    """Where the plaster is gone. Every level draws the same numbers, so one seed shows one wound growing."""
    ink = glyph.ink
    shape = ink.cover.shape
    inside = np.zeros(shape, np.uint8)
    cv2.fillPoly(inside, [(shapely.get_coordinates(glyph.outline) - (ink.left, ink.top)).astype(np.int32)], (1,))
    rows, columns = np.indices(shape)
    wound = np.exp(2j * np.pi * rng.random()) * 0.4 + (0.5 + 0.5j)
    nearness = -np.abs(columns / shape[1] + 1j * rows / shape[0] - wound)
    grit = 0.7 * noise(shape, 16, rng, 1.4) + 0.45 * noise(shape, 5, rng) + 0.25 * noise(shape, 2, rng)
    # Plaster grows firmer just beyond the outline, so the wound ends raggedly and spares the neighbours.
    beyond = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    weakness = 4.5 * nearness + grit - 0.5 * beyond
    threshold = np.quantile(weakness[inside > 0], 1 - SHARE_LOST[level])
    lost = ramp(weakness, threshold - 0.1, threshold + 0.15) * (level > 1)
    return Patch(lost.astype(np.float32), ink.left, ink.top)
