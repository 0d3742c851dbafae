"""Lays out the pages, the catalog's drawings and the example for participants."""

import numpy as np

from annotation.codex import ornaments
from annotation.codex.blocks import PREFIXED_AND_CAPPED, Scribe, box_round
from annotation.codex.damage import SHARE_LOST, flake, random_level
from annotation.codex.glyphs import Written, write
from annotation.codex.paper import Leaf, on_clean_ground
from annotation.codex.records import Codex, DrawnBlock, DrawnGlyph, DrawnPage, DrawnSign, DrawnVariant
from annotation.codex.signs import SIGNS, Form, Sign

MARGIN, COLUMNS, COLUMN_WIDTH = 76, 4, 218
LEFT, RIGHT = MARGIN, MARGIN + COLUMNS * COLUMN_WIDTH
BAND_HEIGHTS = {"text": 158, "numerals": 70, "serpent": 204, "rule": 26}
# Every page has these three registers, in any order.
REGISTERS = [["text", "text", "serpent"], ["text", "text", "numerals"], ["text", "numerals", "text", "text"]]

CATALOG_SIDE = 160
CATALOG_SIZES = {Form.MAIN: 136 + 132j, Form.TALL: 62 + 140j, Form.WIDE: 142 + 60j}
EXAMPLE_WIDTH, EXAMPLE_HEIGHT = 264, 232


def draw_codex(seed: int = 0, pages: int = 6) -> Codex:
    """The catalog, which is the same for every seed, and pages of about eighty glyphs each."""
    scribe = Scribe(np.random.default_rng(seed))
    return Codex([_draw_sign(sign) for sign in SIGNS], [_draw_page(scribe) for _ in range(pages)])


def draw_example(damage: int = 1, seed: int = 0) -> DrawnPage:
    """One block of three glyphs on a scrap. For one seed, only the damage to its largest glyph varies."""
    if damage not in SHARE_LOST:
        raise ValueError(f"Damage runs from 1 to 5, not {damage}.")
    rng = np.random.default_rng(seed)
    leaf = Leaf(EXAMPLE_WIDTH, EXAMPLE_HEIGHT)
    glyphs = Scribe(rng).write_block(complex(EXAMPLE_WIDTH, EXAMPLE_HEIGHT) / 2, PREFIXED_AND_CAPPED)
    block = _set_down(leaf, glyphs, [damage if glyph.sign.form is Form.MAIN else 1 for glyph in glyphs], rng)
    return DrawnPage(leaf.photograph(24, rng), [block])


def _draw_sign(sign: Sign) -> DrawnSign:
    size, rng = CATALOG_SIZES[sign.form], np.random.default_rng(0)
    corner = (complex(CATALOG_SIDE, CATALOG_SIDE) - size) / 2
    drawings = [write(sign, variant, corner, size, rng, jitter=0) for variant in range(len(sign.variants))]
    variants = [DrawnVariant(on_clean_ground(drawing.ink, CATALOG_SIDE), drawing.part) for drawing in drawings]
    return DrawnSign(sign.code, sign.name, sign.part_description, variants)


def _draw_page(scribe: Scribe) -> DrawnPage:
    rng = scribe.rng
    bands = [band for index in rng.permutation(len(REGISTERS)) for band in ["rule", *REGISTERS[index]]] + ["rule"]
    edges = MARGIN - 30 + np.cumsum([0] + [BAND_HEIGHTS[band] for band in bands])
    leaf = Leaf(RIGHT + MARGIN, int(edges[-1]) + MARGIN - 30)
    for side in (LEFT - 20, RIGHT + 20):
        ornaments.rule(leaf.red, complex(side, edges[0] + 10), complex(side, edges[-1] - 10), 11, rng)
    text_rows = [index for index, band in enumerate(bands) if band == "text"]
    for layer, row in zip((leaf.blue, leaf.ochre), rng.choice(text_rows, 2, replace=False), strict=True):
        left = LEFT + COLUMN_WIDTH * rng.choice([0, 2])
        ornaments.wash(layer, left, edges[row] + 2, left + 2 * COLUMN_WIDTH, edges[row + 1] - 2, rng)
    blocks = []
    for band, middle in zip(bands, (edges[:-1] + edges[1:]) / 2, strict=True):
        if band == "text":
            for centre in _spread(COLUMNS, middle, rng):
                glyphs = scribe.write_block(centre)
                blocks.append(_set_down(leaf, glyphs, [random_level(rng) for _ in glyphs], rng))
        elif band == "numerals":
            for place, centre in enumerate(_spread(2 * COLUMNS, middle, rng)):
                ornaments.numeral(leaf.red if place % 2 else leaf.black, centre, rng)
        elif band == "serpent":
            ornaments.serpent(leaf, LEFT + 6, RIGHT - 6, middle, rng)
        else:
            ornaments.rule(leaf.red, complex(LEFT - 22, middle), complex(RIGHT + 22, middle), 11, rng)
    return DrawnPage(leaf.photograph(56, rng), blocks)


def _spread(count: int, middle: float, rng: np.random.Generator) -> np.ndarray:
    """Centres across the page, spaced by eye."""
    even = LEFT + (RIGHT - LEFT) * (np.arange(count) + 0.5) / count + 1j * middle
    return even + rng.uniform(-2.5, 2.5, (count, 2)) @ np.array([1, 1j])


def _set_down(leaf: Leaf, glyphs: list[Written], damage: list[int], rng: np.random.Generator) -> DrawnBlock:
    drawn = []
    for glyph, level in zip(glyphs, damage, strict=True):
        glyph.ink.lay_on(leaf.black)
        flake(glyph, level, rng).lay_on(leaf.flaked)
        drawn.append(DrawnGlyph(glyph.sign.code, glyph.variant, glyph.outline, glyph.part, level))
    return DrawnBlock(box_round(glyphs), drawn)
