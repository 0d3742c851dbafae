import numpy as np
import pytest

from training.engine.samples import TEST, TRAIN, VALIDATION, Samples


@pytest.fixture(scope="session")
def samples():
    """A bar, a post and a cross on noisy paper, at several sizes: 16 of each to train on, 4 to validate, 4 to test."""
    rng = np.random.default_rng(0)
    labels = np.tile([0, 1, 2], 24)
    crops = []
    for label in labels:
        height, width = rng.integers(24, 48, 2)
        crop = rng.integers(170, 220, (height, width, 3), dtype=np.uint8)
        if label != 1:
            crop[height // 2 - 2 : height // 2 + 2, 3:-3] = 30
        if label != 0:
            crop[3:-3, width // 2 - 2 : width // 2 + 2] = 30
        crops.append(crop)
    return Samples(crops, labels, np.repeat([TRAIN, VALIDATION, TEST], [48, 12, 12]), ("bar", "post", "ḥetep"))
