"""Chooses the signs of a block and fits them together."""

import math
from collections import Counter

import numpy as np
import shapely

from annotation.codex.glyphs import Written, write
from annotation.codex.marks import points_of
from annotation.codex.signs import SIGNS, Form, Sign

MAIN, TALL, WIDE = Form.MAIN, Form.TALL, Form.WIDE
BOX_MARGIN = 12
GAP = 1 + 1j  # glyphs are written just apart, and then pushed together

# Slots in reading order: the form that fits, its top left corner and its size.
Layout = list[tuple[Form, complex, complex]]
PREFIXED_AND_CAPPED: Layout = [(TALL, 0, 60 + 140j), (WIDE, 60, 114 + 47j), (MAIN, 60 + 47j, 112 + 95j)]
LAYOUTS: list[Layout] = [
    PREFIXED_AND_CAPPED,
    [(TALL, 2j, 60 + 138j), (MAIN, 60, 112 + 96j), (WIDE, 60 + 96j, 114 + 46j)],
    [(WIDE, 0, 114 + 47j), (MAIN, 47j, 112 + 95j), (TALL, 114 + 2j, 58 + 138j)],
    [(TALL, 0, 60 + 126j), (MAIN, 60 + 6j, 112 + 114j)],
    [(MAIN, 0, 96 + 112j), (MAIN, 96 + 2j, 96 + 112j)],
    [(WIDE, 22, 142 + 50j), (MAIN, 50j, 93 + 92j), (MAIN, 93 + 50j, 93 + 92j)],
    [(TALL, 0, 44 + 118j), (MAIN, 44 + 6j, 80 + 106j), (MAIN, 124 + 6j, 80 + 106j)],
    [(WIDE, 0, 96 + 45j), (MAIN, 45j, 96 + 97j), (MAIN, 96, 96 + 97j), (WIDE, 96 + 97j, 96 + 45j)],
    [(TALL, 4j, 46 + 134j), (WIDE, 52, 144 + 50j), (MAIN, 46 + 50j, 80 + 92j), (MAIN, 126 + 50j, 80 + 92j)],
]


class Scribe:
    """Writes block after block, favouring the signs used least so far, and their variants in turn."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.uses: Counter[str] = Counter()

    def write_block(self, centre: complex, layout: Layout | None = None) -> list[Written]:
        layout = layout or min(LAYOUTS, key=self._wear_of)
        far_corners = np.array([corner + size for _, corner, size in layout])
        origin = centre - complex(far_corners.real.max(), far_corners.imag.max()) / 2
        block: list[Written] = []
        for form, corner, size in layout:
            sign = self._pick(form, taken={glyph.sign.code for glyph in block})
            variant = self.uses[sign.code] % len(sign.variants)
            self.uses[sign.code] += 1
            glyph = write(sign, variant, origin + corner + GAP / 2, size - GAP, self.rng)
            block.append(_pushed_against(block, glyph) if block else glyph)
        return block

    def _wear_of(self, layout: Layout) -> float:
        """How much this layout's forms have been used already, blurred so that layouts stay mixed."""
        uses = [np.mean([self.uses[sign.code] for sign in SIGNS if sign.form is form]) for form, _, _ in layout]
        return float(np.mean(uses)) + self.rng.normal(0, 0.3)

    def _pick(self, form: Form, taken: set[str]) -> Sign:
        free = [sign for sign in SIGNS if sign.form is form and sign.code not in taken]
        return min(free, key=lambda sign: self.uses[sign.code] + self.rng.uniform(0, 2.5))


def box_round(block: list[Written]) -> tuple[int, int, int, int]:
    left, top, right, bottom = shapely.total_bounds([glyph.outline for glyph in block])
    return int(left) - BOX_MARGIN, int(top) - BOX_MARGIN, math.ceil(right) + BOX_MARGIN, math.ceil(bottom) + BOX_MARGIN


def _pushed_against(block: list[Written], glyph: Written) -> Written:
    neighbours = shapely.union_all([other.outline for other in block])
    start, end = points_of(shapely.shortest_line(glyph.outline, neighbours))
    if start == end:
        return glyph
    push = (end - start) * (1 + 1.5 / abs(end - start))  # a little beyond, as ink moves by whole pixels
    return glyph.nudged(round(push.real), round(push.imag))
