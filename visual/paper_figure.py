"""A selection of heatmaps as one figure: glyphs in rows, runs in columns, and a key to the colours."""

import io
import textwrap
import warnings
from typing import Any

import numpy as np
from PIL import Image

from glyphlab.errors import Refusal
from visual.explain.overlays import PAINTERS
from visual.forms import GalleryForm
from visual.gallery import Row
from visual.pictures import glyph_picture, overlay

FORMATS = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}
MOST_GLYPHS = 40
DOTS_AN_INCH = 300
# In inches.
PAGE_WIDTH, CELL, GAP, CAPTION, HEADING, FOOT = 7.2, 1.0, 0.06, 0.2, 0.4, 0.75
ROWS_IN_ONE_COLUMN = 4


def paper_figure(choice: GalleryForm, rows: list[Row], file_format: str) -> bytes:
    from matplotlib.figure import Figure  # slow to import

    if not 1 <= len(rows) <= MOST_GLYPHS or file_format not in FORMATS:
        raise Refusal(f"Tick between 1 and {MOST_GLYPHS} glyphs for a figure in {', '.join(FORMATS).upper()}.")
    group = (len(choice.runs) + 1) * (CELL + GAP) + 2 * GAP
    groups = max(1, min(int(PAGE_WIDTH / group), -(-len(rows) // ROWS_IN_ONE_COLUMN)))
    down = -(-len(rows) // groups)
    width, height = groups * group, HEADING + down * (CELL + CAPTION) + FOOT
    figure = Figure((width, height))

    def write(text: str, x: float, y: float, **style: Any) -> None:
        figure.text(x / width, 1 - y / height, text, **{"ha": "center", "size": 7, "parse_math": False, **style})

    def show(picture: Image.Image, x: float, y: float, size: tuple[float, float] = (CELL, CELL)) -> None:
        axes = figure.add_axes((x / width, 1 - (y + size[1]) / height, size[0] / width, size[1] / height))
        axes.imshow(picture, interpolation="none")
        axes.set_axis_off()

    for index, (sample, sign, cells) in enumerate(rows):
        picture = glyph_picture(choice.dataset, sample, round(CELL * DOTS_AN_INCH))
        panels = [("Glyph", picture, sign)]
        for run, heatmap, guess, confidence in cells:
            caption = f"{'' if guess == sign else 'wrong: '}{guess[:12]}, {confidence:.0%}"
            panels.append((str(run), overlay(picture, heatmap.heat, *choice.look), caption))
        top = HEADING + index % down * (CELL + CAPTION)
        for column, (heading, panel, caption) in enumerate(panels):
            left = index // down * group + GAP * 1.5 + column * (CELL + GAP)
            show(panel, left, top)
            write(caption[:26], left + CELL / 2, top + CELL + 0.03, va="top")
            if index % down == 0:
                write(textwrap.fill(heading, 17, max_lines=3), left + CELL / 2, top - 0.04, va="bottom", weight="bold")

    top, ramp = height - FOOT + 0.08, np.tile(np.linspace(0, 1, 300), (18, 1))
    key = PAINTERS[choice.look[0]](np.full((*ramp.shape, 3), 235, np.uint8), ramp)
    show(Image.fromarray(key), (width - 1.5) / 2, top, (1.5, 0.09))
    for share in (0, 0.5, 0.75, 1):
        write(f"{share:g}", (width - 1.5) / 2 + 1.5 * share, top + 0.11, va="top", size=6)
    synthetic = " Synthetic glyphs." if choice.dataset.project.synthetic else ""
    note = f"{choice.kind.in_words(choice.dataset)}. Below each: the run's answer and confidence.{synthetic}"
    write(textwrap.fill(note, int(width * 19)), width / 2, top + 0.27, va="top", size=6.5)
    with warnings.catch_warnings(action="ignore"):  # a letter that the font lacks shows as a box
        figure.savefig(buffer := io.BytesIO(), format=file_format, dpi=DOTS_AN_INCH)
    return buffer.getvalue()
