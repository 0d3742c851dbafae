"""Proposed blocks, on drawings whose blocks are known."""

import numpy as np
from PIL import Image, ImageDraw

from annotation.geometry import Box, overlap
from annotation.proposals import propose_blocks


def test_blocks_that_touch_are_parted_and_a_large_drawing_is_left():
    pen = ImageDraw.Draw(page := Image.new("1", (600, 400)))
    blocks = [Box(20 + 66 * column, 20 + 54 * row, 60, 48) for row in range(5) for column in range(2)]
    for block in blocks:
        pen.rounded_rectangle(block.corners, 10, outline=1, width=5)
        pen.ellipse((block.left + 15, block.top + 12, block.left + 45, block.top + 36), outline=1, width=4)
    for x in (50, 116):  # ink has run from one block to the next
        pen.line((x, 20, x, 280), 1, 3)
    pen.ellipse((250, 30, 560, 370), outline=1, width=4)
    found = propose_blocks(np.asarray(page), (60, 48))
    assert len(found) == len(blocks)
    assert all(max(overlap(box.region, block.region).iou for box in found) > 0.7 for block in blocks)


def test_a_sliver_of_a_page_has_no_blocks():
    assert propose_blocks(np.ones((2, 500), bool)) == propose_blocks(np.zeros((2, 2), bool), (500, 12)) == []
