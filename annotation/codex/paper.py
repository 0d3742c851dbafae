"""Bark paper under lime plaster: takes pigments, ages, and is photographed."""

import cv2
import numpy as np
from PIL import Image

from annotation.codex.brush import Patch

PLASTER, TAN, BLUSH = (233, 219, 190), (204, 178, 138), (222, 186, 158)
BARK, GRIME, BARE_LIME, TABLE = (160, 130, 94), (88, 74, 58), (234, 223, 198), (58, 50, 44)
BLACK, RED, MAYA_BLUE, OCHRE = (38, 29, 24), (160, 62, 44), (104, 150, 140), (200, 144, 72)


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
        clouds, mottle = noise(shape, 170, rng), noise(shape, 34, rng, 1.4)
        streaks, grain = noise(shape, 5, rng, 2.6), noise(shape, 1.8, rng)
        rough = 0.6 * mottle + 0.55 * streaks + 0.4 * grain
        depth = _depth_from_edge(shape, worn_margin) + worn_margin * (0.04 * clouds + 0.02 * mottle) + 0.7 * streaks
        rubbed = ramp(depth, worn_margin * 1.5, 0)
        chips = np.maximum(ramp(rough + 3.4 * rubbed, 2.3, 2.6), self.flaked)
        kept = 1 - 0.92 * chips
        stain = noise(shape, 110, rng) + 0.16 * mottle + 0.04 * streaks
        tide_mark = ramp(stain, 1.25, 1.32) * (0.11 + 0.14 * ramp(stain, 1.55, 1.32))
        bared_bark = chips * ramp(streaks + grain + 2.5 * rubbed, -1.6, 7)
        # Colours hold worse than carbon black, and come away in patches.
        patchy = ramp(rough + 0.45 * clouds + 2 * rubbed, 1.9, 1.2) * ramp(rough, 6.5, -2.5) * kept
        soaked = cv2.GaussianBlur(self.black, (3, 3), 0.6)
        black = ramp(soaked * (1 + 0.14 * grain * (1 - soaked)), 0.06, 0.88) * ramp(rough + 0.6 * clouds, 9.5, -0.8)
        coats = [
            (TAN, ramp(0.55 * clouds + 0.36 * rough + 2 * rubbed, -1.3, 3.8)),
            (BLUSH, ramp(stain, 0.1, -3.6)),
            (BARE_LIME, 0.7 * chips * (1 - rubbed)),
            (BARK, np.minimum(tide_mark + bared_bark + 0.34 * _fibres(shape, rng), 1)),
            (MAYA_BLUE, self.blue * patchy * 0.9),
            (OCHRE, self.ochre * patchy * 0.75),
            (RED, np.minimum(self.red * (patchy + 0.16 * kept), 1)),
            (BLACK, black * kept),
            (GRIME, 0.7 * ramp(2.6 * rubbed**2 - rough + 0.25 * clouds, 1.15, 4.4) + 0.3 * _cracks(shape, rng)),
            (GRIME, 0.6 * ramp(depth + 3 * rough, 0.4 * worn_margin, 0) ** 2),
            (TABLE, ramp(depth, 1, -0.5)),
        ]
        image: np.ndarray = np.tile(np.array(PLASTER, np.uint8), (*shape, 1))
        for colour, cover in coats:
            row = np.full((1, shape[1], 3), colour, np.uint8)
            image = cv2.blendLinear(row.repeat(shape[0], axis=0), image, cover, 1 - cover)
        # Raking light: the lip of every chip casts a small shadow.
        light = 1 + 0.016 * grain + 0.008 * streaks + 0.07 * (chips - np.roll(chips, (1, 1), (0, 1)))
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
    count = shape[0] * shape[1] // 700
    headings = rng.normal(0, 0.3, (count, 1)) + rng.normal(0, 0.2, (count, 7)).cumsum(axis=1)
    return _threads(shape, headings, rng)


def _cracks(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    count = shape[0] * shape[1] // 50_000
    return _threads(shape, rng.uniform(0, 2 * np.pi, (count, 1)) + rng.normal(0, 0.6, (count, 36)), rng)


def _threads(shape: tuple[int, ...], headings: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Hairlines that start anywhere, each following one row of headings."""
    steps = rng.uniform(2, 9, (len(headings), 1, 1)) * np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    threads = (rng.uniform(0, shape[::-1], (len(headings), 1, 2)) + steps.cumsum(axis=1)).astype(np.int32)
    canvas = np.zeros(shape, np.uint8)
    for strength, bundle in zip((220, 130, 70), np.array_split(threads, 3), strict=True):
        cv2.polylines(canvas, list(bundle), False, (strength,), 1, cv2.LINE_AA)
    return canvas / np.float32(255)
