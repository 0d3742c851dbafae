"""Cutting lines and paragraphs out of pages."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from PIL import Image

from annotation.crops import mask
from annotation.geometry import Box, Region


def line_height(lines: Sequence[Region]) -> float:
    """The lines' usual thickness. A mean over each line's length, so that neither slope nor tall letters count."""
    return float(np.median([line.area / max(line.bounds[2] - line.bounds[0], 1) for line in lines]))


def around(lines: Sequence[Region]) -> Region:
    """A paragraph's outline. The gaps between its lines are closed, so it does not show where they lie."""
    reach = line_height(lines)
    closed = shapely.union_all([shapely.union_all(lines).buffer(reach).buffer(-reach), *lines])
    return shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(closed))))


def box_within(size: tuple[int, int], region: Region) -> Box | None:
    if region.is_empty:
        return None
    left, top, right, bottom = region.bounds
    left, top = max(math.floor(left), 0), max(math.floor(top), 0)
    width, height = min(math.ceil(right), size[0]) - left, min(math.ceil(bottom), size[1]) - top
    return Box(left, top, width, height) if min(width, height) >= 2 else None


def cut(page: Image.Image, region: Region, box: Box) -> Image.Image:
    """In grey, with bare paper in place of what lies outside the region."""
    pixels, inside = np.array(page.crop(box.corners).convert("L")), mask(region, box)
    if inside.any():
        pixels[~inside] = np.median(pixels[inside])
    return Image.fromarray(pixels)
