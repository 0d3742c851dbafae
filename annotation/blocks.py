"""Blocks for glyphs that came without one."""

from collections.abc import Sequence
from random import Random

import numpy as np

from annotation.geometry import Box, Region, box_areas, box_round, shared_areas

SMALLEST_EDGE = 64
TRIES = 12
IN_VIEW = 0.6  # of a namesake's box, for it to be mistaken for the glyph


def cut_block(glyph: Region, page: Box, namesakes: np.ndarray, random: Random) -> tuple[Box, list[int]]:
    """A block with the glyph off centre and its neighbours in view.

    `namesakes` holds the bounds of the page's other glyphs of that sign. The block avoids them where it can,
    and the indices of those left in view are returned with it.
    """
    tight = box_round(glyph, page, margin=0.08)
    for attempt in range(TRIES):
        widest = 2.7 - attempt / TRIES
        edge = max(SMALLEST_EDGE, round(max(tight.width, tight.height) * random.uniform(widest - 0.5, widest)))
        left, width = _span(tight.left, tight.width, edge, page.width, random)
        top, height = _span(tight.top, tight.height, edge, page.height, random)
        block = Box(left, top, width, height)
        if not (repeats := in_view(block, namesakes)):
            break
    return block, repeats


def _span(start: int, length: int, edge: int, limit: int, random: Random) -> tuple[int, int]:
    edge = min(edge, limit)
    before = round((edge - length) * random.choice([random.uniform(0.05, 0.35), random.uniform(0.65, 0.95)]))
    return min(max(start - before, 0), limit - edge), edge


def in_view(block: Box, bounds: np.ndarray | Sequence[Sequence[float]]) -> list[int]:
    boxes = np.asarray(bounds).reshape(-1, 4)
    return np.flatnonzero(shared_areas(boxes, block.corners) > IN_VIEW * box_areas(boxes)).tolist()
