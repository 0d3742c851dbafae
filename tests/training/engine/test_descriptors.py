import cv2
import numpy as np
import pytest
from skimage.feature import hog as reference_hog

from training.engine import descriptors
from training.engine.descriptors import bag_of_words, describe, hog, hoosc, skeleton


def test_hoosc_of_a_hand_worked_case():
    points = np.array([[0, 0], [1, 0], [0, 1], [-4, 0], [-4, 0], [0, -7]], np.float32)
    directions = np.array([0, 0, np.pi / 2, np.pi / 4, np.pi / 4, np.pi - 0.01])
    # From the first, the others lie 1, 1, 4, 4 and 7 away, 3.4 on average: two inner, two outer, and one beyond.
    expected = np.zeros((2, 8, 8))
    expected[0, 0, 0] = expected[0, 2, 4] = 0.5
    expected[1, 4, 2] = 1
    assert hoosc(points, directions, np.array([0])) == pytest.approx(expected.reshape(1, 128))
    assert hoosc(3 * points + 50, directions, np.array([0])) == pytest.approx(expected.reshape(1, 128))


@pytest.mark.parametrize(("end", "degrees"), [((200, 20), 0), ((20, 200), 90), ((200, 200), 45)])
def test_a_stroke_becomes_a_thin_line_of_its_direction(end, degrees):
    points, directions = skeleton(cv2.line(np.full((224, 224, 3), 200, np.uint8), (20, 20), end, (0, 0, 0), 9))
    assert len(points) == pytest.approx(180, abs=12)
    assert np.median(np.abs(np.sin(directions - np.radians(degrees)))) < 0.05


def test_a_dark_background_round_a_masked_glyph_is_no_stroke():
    square = np.full((224, 224, 3), 70, np.uint8)
    square[40:180, 40:180] = 200
    points, _ = skeleton(cv2.line(square, (60, 110), (160, 110), (20, 20, 20), 9))
    assert len(points) > 80 and np.abs(points[:, 1] - 110).max() <= 3


def test_words_are_the_nearest_by_l1(monkeypatch):
    monkeypatch.setattr(descriptors, "_local_descriptors", lambda square: np.zeros((3, 128), np.float32))
    vocabulary = np.zeros((2, 128), np.float32)
    vocabulary[0, :4], vocabulary[1, 0] = 1, 3  # L1: 4 and 3. L2: 2 and 3.
    assert bag_of_words(None, vocabulary).tolist() == [0, 1]


def test_hog_is_scikit_images_at_two_levels():
    image = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 255, (224, 224), np.uint8), (0, 0), 1.5)
    expected = np.concatenate([reference_hog(image, 9, (cell, cell), (2, 2)) for cell in (13, 24)])
    assert len(expected) == descriptors.HOG_LENGTH
    assert hog(image) == pytest.approx(expected / expected.max(), abs=1e-4)


@pytest.mark.parametrize(("name", "length"), [("hog", 11_520), ("hoosc", 4000)])
def test_blank_and_tiny_crops_are_described_too(samples, name, length):
    vectors = describe(name, [samples.crops[0], np.full((9, 9, 3), 255, np.uint8), np.zeros((1, 1, 3), np.uint8)])
    assert vectors.shape == (3, length) and np.isfinite(vectors).all() and vectors[0].max() == 1
