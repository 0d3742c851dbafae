"""A page as a pyramid of tiles, so that a browser fetches only what is in view. Level n is 2ⁿ times smaller."""

import io
import math
from collections.abc import Iterator
from itertools import product

from PIL import Image

from annotation.crops import crop
from annotation.geometry import Box
from annotation.images import to_jpeg
from annotation.models import Page
from glyphlab import files

EDGE = 512
STORED_FROM_PIXELS = 12_000_000  # smaller pages are quick enough to cut on request


def top_level(page: Page) -> int:
    """Where one tile holds the whole page."""
    return max(0, math.ceil(math.log2(max(page.width, page.height) / EDGE)))


def pyramid(image: Image.Image) -> Iterator[tuple[str, bytes]]:
    for level in range(32):
        for top, left in product(range(0, image.height, EDGE), range(0, image.width, EDGE)):
            piece = image.crop((left, top, min(left + EDGE, image.width), min(top + EDGE, image.height)))
            yield f"{level}-{left // EDGE}-{top // EDGE}.jpg", to_jpeg(piece)
        if max(image.size) <= EDGE:
            return
        image = image.reduce(2)


def tile(page: Page, level: int, column: int, row: int) -> bytes | None:
    if level > top_level(page):
        return None
    span = EDGE << level
    left, top = column * span, row * span
    if left >= page.width or top >= page.height:
        return None
    if page.tiles:
        return files.read(f"{page.tiles}/{level}-{column}-{row}.jpg")
    box = Box(left, top, min(span, page.width - left), min(span, page.height - top))
    return to_jpeg(crop(page, box).reduce(1 << level))


def view_of(page: Page, box: Box, long_edge: int) -> Image.Image:
    """A part of the page for the screen, with at least this long edge if it has one. A large page is never decoded."""
    if not page.tiles:
        return crop(page, box)
    level = min(max(0, math.floor(math.log2(max(box.width, box.height) / long_edge))), top_level(page))
    left, top, right, bottom = (corner >> level for corner in box.corners)
    view = Image.new("RGB", (max(1, right - left), max(1, bottom - top)))
    for column, row in product(range(left // EDGE, right // EDGE + 1), range(top // EDGE, bottom // EDGE + 1)):
        if data := tile(page, level, column, row):
            view.paste(Image.open(io.BytesIO(data)), (column * EDGE - left, row * EDGE - top))
    return view
