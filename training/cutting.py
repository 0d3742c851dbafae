"""Cutting glyphs out of their pages, as a classifier is to see them."""

import math

import numpy as np
from PIL import Image
from shapely import affinity

from annotation.crops import crop, mask
from annotation.geometry import Box, box_round
from annotation.images import resize_to
from annotation.models import Outline
from training.engine.enhancement import otsu_threshold
from training.engine.masking import backgrounds, on_backgrounds, padded_square
from training.models import Dataset

LONGEST_EDGE = 512  # no model looks closer than this
_LONGEST_MASKED = 4 * LONGEST_EDGE  # a larger square is reduced first, or a box across a page would take gigabytes


def pixels_of(image: Image.Image) -> np.ndarray:
    small = resize_to(image, LONGEST_EDGE) if max(image.size) > LONGEST_EDGE else image
    return np.asarray(small if small.mode == "RGB" else small.convert("RGB"))


def plain_crop(outline: Outline) -> tuple[Box, np.ndarray]:
    page = outline.glyph.page
    box = box_round(outline.region, page.box)
    return box, pixels_of(crop(page, box))


def masked_crops(outline: Outline) -> tuple[Box, list[np.ndarray]]:
    """The glyph on each of the paper's four backgrounds, and the padded square that they show."""
    glyph, region = outline.glyph, outline.region
    tight = box_round(region, glyph.page.box)
    edge, above, beside = padded_square(tight.height, tight.width)
    box = Box(tight.left - beside, tight.top - above, edge, edge)
    # The dilated mask may reach beyond the page, where the page's last pixels stand in.
    seen = box_round(box.region, glyph.page.box)
    step = math.ceil(edge / _LONGEST_MASKED)
    picture, side = crop(glyph.page, seen).reduce(step), math.ceil(edge / step)
    top, left = (seen.top - box.top) // step, (seen.left - box.left) // step
    beyond = [(top, side - top - picture.height), (left, side - left - picture.width), (0, 0)]
    square = np.pad(np.asarray(picture), beyond, mode="edge")
    reduced = affinity.scale(region, 1 / step, 1 / step, origin=(box.left, box.top))
    inside = mask(reduced, Box(box.left, box.top, side, side))
    block = crop(glyph.page, glyph.block.box) if glyph.block else picture
    crops = on_backgrounds(square, inside, backgrounds(otsu_threshold(np.asarray(block))))
    return box, [pixels_of(Image.fromarray(each)) for each in crops]


def crop_like(dataset: Dataset, outline: Outline) -> np.ndarray:
    """Any outline, cut as the dataset's samples were. If masked, it lies on the lightest background."""
    return masked_crops(outline)[1][1] if dataset.masked else plain_crop(outline)[1]
