import numpy as np
import pytest

from training.engine.framing import Framing, Placement


@pytest.mark.parametrize(
    ("framing", "placement"),
    [
        (Framing(32, margin=0, stretch=0), Placement(top=12, left=0, height=8, width=32)),
        (Framing(32, margin=0, stretch=0.5), Placement(top=8, left=0, height=16, width=32)),
        (Framing(32, margin=0, stretch=1), Placement(top=0, left=0, height=32, width=32)),
        (Framing(32, margin=1 / 6, stretch=0), Placement(top=13, left=4, height=6, width=24)),
    ],
)
def test_placement_depends_on_proportions_and_not_on_resolution(framing, placement):
    assert framing.place(10, 40) == framing.place(300, 1200) == placement


def test_padding_takes_the_colour_of_the_rim():
    crop = np.full((8, 32, 3), (200, 180, 150), np.uint8)
    crop[1:-1, 1:-1] = 0
    (square,) = Framing(32, margin=0, stretch=0).squares([crop])
    assert np.array_equal(square[12:20], crop)
    assert (square[:12] == (200, 180, 150)).all()


def test_a_sliver_keeps_one_pixel():
    assert Framing(32, margin=0, stretch=0).place(1, 900).height == 1
