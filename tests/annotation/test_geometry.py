import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from annotation.consensus import agreement, fuse
from annotation.geometry import forgiving_iou, like_for_like, overlap, paint, repair, rings_of, shapes_of, to_wkt

coordinates = st.integers(0, 2000).map(lambda value: value / 20)
scribbles = st.lists(st.tuples(coordinates, coordinates), min_size=3, max_size=12).map(shapely.Polygon)
regions = scribbles.map(repair).filter(lambda region: region.area > 1)
square = shapely.box(0, 0, 10, 10)


def test_measures_on_a_worked_case():
    found = overlap(shapely.box(5, 0, 25, 10), square)
    assert (found.precision, found.recall, found.f, found.iou) == pytest.approx((0.25, 0.5, 1 / 3, 0.2))


def test_repair_keeps_both_halves_of_a_bow_tie_and_a_loop_drawn_twice():
    assert repair(shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])).area == 50
    twice = [(0, 0), (10, 0), (10, 10), (0, 10), (1, 1), (9, 1), (9, 9), (1, 9), (0, 2)]
    assert repair(shapely.Polygon(twice)).contains(shapely.Point(5, 5))


@given(scribbles)
def test_repair_gives_a_valid_region_and_loses_no_area(scribble):
    repaired = repair(scribble)
    assert repaired.is_valid
    assert repaired.area >= abs(scribble.area) / 12 - 1e-6  # the signed area counts a region once for each winding
    assert scribble.buffer(0).difference(repaired).area < 1e-6


def test_a_hole_cuts_what_was_drawn_before_it_and_may_hold_an_island():
    rings = [(np.array(shapely.box(i, i, 10 - i, 10 - i).exterior.coords), i == 2) for i in (0, 2, 4)]
    assert paint(shapes_of(rings)).area == 100 - 36 + 4


@given(regions)
def test_a_region_survives_the_editor_and_the_database(region):
    assert shapely.from_wkt(to_wkt(region)).symmetric_difference(region).area < 1e-6
    edited = paint(shapes_of((np.array(ring["points"]), ring["hole"]) for ring in rings_of(region)))
    assert edited.symmetric_difference(region).area < 0.01 * region.length


@given(regions, regions)
def test_measures_are_symmetric_bounded_and_never_harsher_for_the_band(first, second):
    found = overlap(first, second)
    assert 0 <= found.iou <= found.f <= 1
    assert found.iou == pytest.approx(overlap(second, first).iou, abs=1e-6)
    assert found.iou - 1e-3 <= forgiving_iou(first, second, 2) <= 1 + 1e-9


def test_the_band_forgives_a_margin_round_a_small_glyph_but_not_a_dot_on_a_thin_one():
    loose = square.buffer(2, quad_segs=4)
    assert overlap(loose, square).iou < 0.55
    assert forgiving_iou(loose, square, 2) == pytest.approx(1)
    assert forgiving_iou(shapely.box(0, 0, 1, 1), shapely.box(0, 0, 3, 40), 2) < 0.3


def test_ink_is_compared_on_hulls_and_a_box_with_a_box():
    ink, diamond = square.difference(shapely.box(1, 1, 9, 9)), shapely.Polygon([(5, 0), (10, 5), (5, 10), (0, 5)])
    assert overlap(*like_for_like(square, ink, "ink")).iou == 1
    assert overlap(*like_for_like(diamond, square, "box")).iou == 1
    assert overlap(*like_for_like(diamond, square, "polygon")).iou == 0.5


def test_two_outlines_give_their_intersection():
    assert fuse([square, shapely.box(1, 0, 11, 10)]).equals(shapely.box(1, 0, 10, 10))


@given(st.lists(regions, min_size=3, max_size=6))
def test_the_consensus_is_what_at_least_half_marked(outlines):
    fused = fuse(outlines)
    x, y = np.random.default_rng(0).uniform(0, 100, (2, 500))
    votes = sum(shapely.contains_xy(outline, x, y).astype(int) for outline in outlines)
    assume(votes.any())
    assert fused.is_valid
    assert (shapely.contains_xy(fused, x, y) == (votes * 2 >= len(outlines))).all()


def agreed(*outlines):
    return agreement(outlines, fuse(outlines))


def test_two_good_outlines_do_not_vouch_for_the_consensus_of_two_loose_ones():
    assert agreed(shapely.box(0, 0, 25, 60), square, shapely.box(0, 0, 60, 25), square) < 0.5


def test_agreement_needs_a_quorum():
    far = [shapely.box(20 * step, 50, 20 * step + 10, 60) for step in range(3)]
    assert agreed(square, shapely.box(2, 0, 12, 10)) == pytest.approx(0.8)
    assert agreed(square, far[0], square) == 1
    assert agreed(square, square, *far) == 0
