import shapely
from hypothesis import given
from hypothesis import strategies as st

from training.handwriting.cutting import around


@st.composite
def jagged_lines(draw):
    lines = []
    for row in range(3):
        left, teeth = draw(st.integers(0, 600)), draw(st.lists(st.integers(-30, 30), min_size=4, max_size=30))
        top = row * 90 + draw(st.integers(0, 90)) * row
        upper = [(left + 25 * place, top + tooth) for place, tooth in enumerate(teeth)]
        lines.append(shapely.Polygon([*upper, *((x, top + 80 - (y - top)) for x, y in reversed(upper))]))
    return lines


@given(jagged_lines())
def test_a_paragraphs_outline_holds_all_of_its_lines_and_no_hole(lines):
    outline = around(lines)
    assert shapely.union_all(lines).difference(outline).area < 1
    assert not any(part.interiors for part in shapely.get_parts(outline))
