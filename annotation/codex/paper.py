"""Bark paper under lime plaster: takes pigments, ages, and is photographed."""

import cv2
import numpy as np
from PIL import Image

from annotation.codex.brush import Patch

PLASTER, TAN, BLUSH = (234, 219, 188), (208, 180, 138), (226, 184, 158)
BARK, GRIME, BARE_LIME, TABLE = (168, 138, 100), (92, 78, 62), (236, 225, 200), (58, 50, 44)
BLACK, RED, MAYA_BLUE, OCHRE = (36, 28, 24), (168, 58, 42), (98, 156, 150), (208, 146, 62)


def noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator, stretch: float = 1) -> np.ndarray:
    """Smooth noise of about unit variance, with features `grain` pixels high and `stretch` times as wide."""
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain / stretch) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """0 at `low` and 1 at `high`, whichever is the greater."""
    return np.clip((values - low) / (high - low), 0, 1)


class Leaf:
    """A page being painted: how much of each pigment covers each pixel, and where the plaster has flaked."""

    def __init__(self, width: int, height: int) -> None:
        self.black, self.red, self.blue, self.ochre, self.flaked = np.zeros((5, height, width), np.float32)

    def photograph(self, worn_margin: float, rng: np.random.Generator) -> Image.Image:
        """The leaf after some centuries, which have rubbed `worn_margin` pixels of its edges."""
        shape = self.black.shape
        clouds, mottle = noise(shape, 170, rng), noise(shape, 30, rng, 1.4)
        streaks, grain = noise(shape, 5, rng, 2.6), noise(shape, 1.8, rng)
        rough = 0.6 * mottle + 0.55 * streaks + 0.4 * grain
        depth = _depth_from_edge(shape, worn_margin) + worn_margin * (0.05 * clouds + 0.025 * mottle) + 0.5 * streaks
        rubbed = ramp(depth, worn_margin * 1.25, 0)
        chips = np.maximum(ramp(rough + 3.6 * rubbed, 2.35, 2.65), self.flaked)
        stain = noise(shape, 110, rng) + 0.16 * mottle + 0.03 * streaks
        kept = 1 - 0.94 * chips
        coats = [
            (TAN, ramp(0.8 * clouds + 0.22 * rough, -1.2, 4) + 0.5 * rubbed),
            (BLUSH, ramp(stain, 0.1, -3.2)),
            (BARK, ramp(stain, 1.35, 1.42) * (0.1 + 0.13 * ramp(stain, 1.6, 1.42))),  # a tide line rims a stain
            (BARK, 0.3 * _fibres(shape, rng)),
            (MAYA_BLUE, self.blue * ramp(rough, 3.4, -1.6) ** 0.6 * 0.9),
            (OCHRE, self.ochre * ramp(rough, 3, -1.6) * 0.8),
            (BARE_LIME, 0.75 * chips * (1 - rubbed)),
            (BARK, chips * ramp(streaks + 0.7 * grain + 2.5 * rubbed, -1.2, 6)),
            (RED, self.red * kept * ramp(rough, 2.8, 0.2) * 0.88),
            (BLACK, self.black * kept * ramp(0.6 * rough + 0.5 * clouds, 7, -0.8)),
            (GRIME, ramp(-rough + 2.4 * rubbed**2, 1.5, 4.6) * 0.75),
            (GRIME, 0.55 * ramp(depth, 0.45 * worn_margin, 0) ** 2),
            (TABLE, ramp(depth, 1, -0.5)),
        ]
        image = np.tile(np.array(PLASTER, np.uint8), (*shape, 1))
        for colour, cover in coats:
            row = np.full((1, shape[1], 3), colour, np.uint8)
            image = cv2.blendLinear(row.repeat(shape[0], axis=0), image, cover, 1 - cover)
        # Raking light: the lip of every chip casts a small shadow.
        light = 1 + 0.012 * grain + 0.008 * streaks + 0.1 * (chips - np.roll(chips, (1, 1), (0, 1)))
        return Image.fromarray(cv2.multiply(image, cv2.merge([light] * 3), dtype=cv2.CV_8U))


def on_clean_ground(ink: Patch, side: int) -> Image.Image:
    cover = np.zeros((side, side), np.float32)
    ink.lay_on(cover)
    ground = Image.new("RGB", (side, side), (248, 243, 230))
    ground.paste(BLACK, mask=Image.fromarray((cover * 255).astype(np.uint8)))
    return ground


def _depth_from_edge(shape: tuple[int, ...], margin: float) -> np.ndarray:
    """Pixels from the edge of a leaf with rounded corners, negative outside it."""
    radius = 0.9 * margin
    down, across = (
        np.maximum(np.abs(np.arange(extent, dtype=np.float32) - extent / 2) - extent / 2 + 0.2 * margin + radius, 0)
        for extent in shape
    )
    depth = radius - np.sqrt(down[:, None] ** 2 + across**2)
    inner = (np.minimum(np.arange(extent), np.arange(extent)[::-1]).astype(np.float32) for extent in shape)
    return np.where(depth < radius, depth, np.minimum.outer(*inner) - 0.2 * margin)


def _fibres(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    count = shape[0] * shape[1] // 1500
    headings = rng.normal(0, 0.4, (count, 1)) + rng.normal(0, 0.22, (count, 7)).cumsum(axis=1)
    steps = rng.uniform(2, 10, (count, 1, 1)) * np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    threads = (rng.uniform(0, shape[::-1], (count, 1, 2)) + steps.cumsum(axis=1)).astype(np.int32)
    canvas = np.zeros(shape, np.uint8)
    for strength, bundle in zip((70, 130, 220), np.array_split(threads, 3), strict=True):
        cv2.polylines(canvas, list(bundle), False, (strength,), 1, cv2.LINE_AA)
    return canvas / np.float32(255)
