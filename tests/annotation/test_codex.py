from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import shapely

from annotation.codex import draw_codex, draw_example


@pytest.fixture(scope="module")
def codex():
    return draw_codex(seed=3, pages=2)


def blocks_of(codex):
    return [block for page in codex.pages for block in page.blocks]


def inked_share(image, region):
    left, top, right, bottom = (int(edge) for edge in region.bounds)
    rows, columns = np.mgrid[top:bottom, left:right]
    dark = np.asarray(image.crop((left, top, right, bottom))).max(axis=2) < 120
    return dark[shapely.contains_xy(region, columns + 0.5, rows + 0.5)].mean()


def test_the_seed_decides_the_pixels(codex):
    assert draw_codex(seed=3, pages=1).pages[0].image.tobytes() == codex.pages[0].image.tobytes()
    assert draw_codex(seed=4, pages=1).pages[0].image.tobytes() != codex.pages[0].image.tobytes()


def test_every_variant_is_used_and_signs_are_about_equally_frequent(codex):
    glyphs = [glyph for block in blocks_of(codex) for glyph in block.glyphs]
    catalog = {(sign.code, index) for sign in codex.signs for index in range(len(sign.variants))}
    counts = Counter(glyph.sign for glyph in glyphs)
    assert {(glyph.sign, glyph.variant) for glyph in glyphs} == catalog
    assert len(counts) == 12
    assert 10 <= min(counts.values()) <= max(counts.values()) <= 17


def test_a_block_holds_two_to_four_different_signs_that_touch(codex):
    for block in blocks_of(codex):
        outlines = [glyph.outline for glyph in block.glyphs]
        assert 2 <= len({glyph.sign for glyph in block.glyphs}) == len(block.glyphs) <= 4
        together = shapely.union_all(shapely.buffer(outlines, 0.5))
        assert together.geom_type == "Polygon"
        assert shapely.box(*block.box).contains(together.buffer(10))
        assert all((a & b).area < 0.03 * min(a.area, b.area) for a, b in combinations(outlines, 2))


def test_outlines_hug_the_ink_and_hold_their_parts(codex):
    page = codex.pages[0]
    for glyph in (glyph for block in page.blocks for glyph in block.glyphs):
        outline = glyph.outline
        assert outline.is_valid and glyph.part.is_valid and len(outline.exterior.coords) <= 40
        assert outline.buffer(0.01).contains(glyph.part)
        assert 0.05 < glyph.part.area / outline.area < 0.45
        if glyph.damage == 1:
            assert inked_share(page.image, outline - outline.buffer(-4)) > 0.5
            assert inked_share(page.image, outline.buffer(3) - outline) < 0.25
            assert inked_share(page.image, glyph.part) > 0.25


def test_catalog_parts_lie_on_the_boldest_ink(codex):
    for variant in (variant for sign in codex.signs for variant in sign.variants):
        assert inked_share(variant.image, variant.part) > 0.35


def test_the_example_loses_more_of_its_largest_glyph_at_each_level():
    examples = [draw_example(damage, seed=1) for damage in range(1, 6)]
    outlines = [glyph.outline for glyph in examples[0].blocks[0].glyphs]
    *affixes, largest = sorted(outlines, key=shapely.area)
    for damage, example in enumerate(examples, start=1):
        [block] = example.blocks
        assert [glyph.outline for glyph in block.glyphs] == outlines
        assert [glyph.damage for glyph in block.glyphs] == [1, 1, damage]
    ink = [inked_share(example.image, largest) for example in examples]
    assert (np.diff(ink) < 0).all() and ink[-1] < ink[0] / 2
    for affix in affixes:
        assert inked_share(examples[-1].image, affix) > 0.9 * inked_share(examples[0].image, affix)


def test_an_unknown_damage_level_is_refused():
    with pytest.raises(ValueError, match="1 to 5"):
        draw_example(damage=6)
