"""Cutting pictures out of stored pages."""

import io
from threading import Lock

from cachetools import LRUCache, cached
from PIL import Image

from annotation.formats.masks import mask as mask
from annotation.geometry import Box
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
