"""A sample's crop as a picture, and a heatmap laid over it."""

import numpy as np
from PIL import Image

from annotation.images import resize_to
from training.models import Dataset, Sample
from training.stored import samples_of
from visual.explain.overlays import DEFAULT_STYLE, PAINTERS

EDGE = 256


def glyph_picture(dataset: Dataset, sample: Sample, edge: int = EDGE) -> Image.Image:
    return resize_to(Image.fromarray(samples_of(dataset).crops[sample.index]), edge)


def fitted(heat: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Stretched to a width and a height."""
    return np.asarray(Image.fromarray(heat.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))


def overlay(picture: Image.Image, heat: np.ndarray, style: str = DEFAULT_STYLE, opacity: float = 1) -> Image.Image:
    painted = Image.fromarray(PAINTERS[style](np.asarray(picture), fitted(heat, picture.size)))
    return painted if opacity == 1 else Image.blend(picture, painted, opacity)
