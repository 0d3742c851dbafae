import cv2
import doxapy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.engine import enhancement
from training.engine.enhancement import METHODS, wan


def stained(seed, height, width):
    rng = np.random.default_rng(seed)
    paper = cv2.resize(rng.uniform(90, 230, (4, 4)), (width, height)) + rng.normal(0, 8, (height, width))
    return (paper - 70 * (rng.random((height, width)) < 0.1)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("method", ["wan", "sauvola", "otsu"])
def test_binarisation_agrees_with_doxapy(method, monkeypatch):
    monkeypatch.setattr(enhancement, "_ROWS_AT_ONCE", 50)
    image, expected = stained(0, 160, 200), np.empty((160, 200), np.uint8)
    oracle = doxapy.Binarization(getattr(doxapy.Binarization.Algorithms, method.upper()))
    oracle.initialize(image)
    oracle.to_binary(expected, {"window": 75, "k": 0.2})
    assert 0.02 < (expected == 0).mean() < 0.9
    assert (METHODS[method](image) != expected).mean() < 0.001


def test_wan_of_a_hand_worked_case():
    # Mean 150, maximum 200, σ 35.4: T = 175 × (1 + 0.2 × (35.4 / 128 − 1)) = 149.7.
    assert wan(np.array([[100, 149, 151, 200]], np.uint8)).tolist() == [[0, 0, 255, 255]]


@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from(list(METHODS)))
def test_any_size_and_colour_gives_what_grey_gives(height, width, method):
    grey = stained(1, height, width)
    assert np.array_equal(METHODS[method](np.dstack([grey] * 3)), METHODS[method](grey))
