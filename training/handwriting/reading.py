"""Reading whole images and a page's regions into records that PAGE and plain text can be written from."""

from dataclasses import replace

import numpy as np
import shapely
from PIL import Image

from annotation.formats.records import LineRecord, TextRecord
from annotation.geometry import Box, Region
from training.engine.handwriting.decoding import Line
from training.engine.handwriting.recogniser import Recogniser
from training.handwriting.cutting import box_within, cut, line_height


def read_image(recogniser: Recogniser, image: Image.Image) -> TextRecord:
    return read_region(recogniser, image, TextRecord("", shapely.box(0, 0, *image.size)))


def read_region(recogniser: Recogniser, page: Image.Image, record: TextRecord) -> TextRecord:
    """A line model reads the lines that were drawn. Otherwise the recogniser finds the lines itself."""
    if record.lines and recogniser.recipe.loss == "ctc":
        height = max(line_height([line.region for line in record.lines]), 4)
        lines = [replace(line, text=_read_line(recogniser, page, line.region, height)) for line in record.lines]
    elif box := box_within(page.size, record.region):
        found, height = recogniser.read_scan(np.asarray(cut(page, record.region, box)))
        lines = [LineRecord("", _outline(recogniser, line, box, height), line.text) for line in found]
    else:
        lines = []
    return replace(record, text="", lines=lines)


def _read_line(recogniser: Recogniser, page: Image.Image, region: Region, height: float) -> str:
    if not (box := box_within(page.size, region)):
        return ""
    ink = recogniser.ink(np.asarray(cut(page, region, box)), height)
    return "".join(line.text for line in recogniser.read(ink, one_line=True))


def _outline(recogniser: Recogniser, line: Line, box: Box, height: float) -> Region:
    """A band of one line's height, through the cells of its characters."""
    cell_height, cell_width = np.array(recogniser.recipe.cell) * height / recogniser.recipe.line_height
    x, y = (line.columns + 0.5) * cell_width, (line.rows + 0.5) * cell_height
    centres = np.column_stack([box.left + (box.width - x if recogniser.right_to_left else x), box.top + y])
    band = shapely.multipoints(centres).convex_hull.buffer(height / 2, quad_segs=1)
    return band.intersection(shapely.box(*box.corners))
