"""Cutting pictures out of stored pages."""

import io
from threading import Lock

import numpy as np
import shapely
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw

from annotation.geometry import Box, Region, rings_of
from annotation.images import FORMATS
from annotation.models import Page
from glyphlab import files

CACHED_PIXELS = 60_000_000


def _cost(image: Image.Image) -> int:
    # Even the largest page must fit, or each of its crops would decode it again.
    return min(max(image.width * image.height, 100_000), CACHED_PIXELS)


@cached(LRUCache(CACHED_PIXELS, getsizeof=_cost), lock=Lock())
def stored_image(name: str) -> Image.Image:
    return Image.open(io.BytesIO(files.read(name)), formats=FORMATS).convert("RGB")


def crop(page: Page, box: Box) -> Image.Image:
    return stored_image(page.image).crop(box.corners)


def mask(region: Region, box: Box) -> np.ndarray:
    """Which of the box's pixels lie in the region."""
    canvas = Image.new("1", (box.width, box.height))
    pen = ImageDraw.Draw(canvas)
    for polygon in sorted(shapely.get_parts(region), key=lambda part: -part.envelope.area):  # islands after lakes
        for ring in rings_of(polygon, (box.left + 0.5, box.top + 0.5)):
            pen.polygon([(round(x), round(y)) for x, y in ring["points"]], fill=not ring["hole"])
    return np.asarray(canvas)
