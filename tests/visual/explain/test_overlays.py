import numpy as np
import pytest

from visual.explain.overlays import continuous, two_colour

# A row of paper over a row of black ink, under no, nearly enough, enough and full heat.
CROP = np.array([[[210] * 3] * 4, [[0] * 3] * 4], np.uint8)
HEAT = np.array([[0, 0.49, 0.5, 1]] * 2, np.float32)


def test_heat_under_a_half_leaves_the_crop_as_it_is():
    assert np.array_equal(two_colour(CROP, HEAT)[:, :2], CROP[:, :2])


def test_important_is_yellow_and_very_important_is_red_on_paper_and_on_ink():
    for _, _, yellow, red in two_colour(CROP, HEAT).astype(int):
        assert min(yellow[0], yellow[1]) > yellow[2] + 50
        assert red[0] > max(red[1], red[2]) + 50


def test_ink_stays_darker_than_paper():
    paper, ink = two_colour(CROP, HEAT).mean(axis=2)
    assert (ink < paper / 3).all()


def test_a_map_of_another_size_is_an_error():
    with pytest.raises(ValueError, match="does not lie on"):
        two_colour(CROP, HEAT[:1])


def test_the_continuous_map_grows_brighter_with_heat_and_keeps_the_ink():
    paper, ink = continuous(CROP, np.array([[0, 0.3, 0.6, 1]] * 2)) @ [0.21, 0.72, 0.07]
    assert (np.diff(paper) > 20).all() and (ink < paper / 2).all()
