"""Labelled crops with their split, and their form on disk. Free of torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors import numpy as safetensors

from training.engine.archives import as_metadata, read_description

TRAIN, VALIDATION, TEST = 0, 1, 2


@dataclass(frozen=True)
class Samples:
    crops: Sequence[np.ndarray]  # uint8 RGB, height × width × 3, of any size
    labels: np.ndarray  # indices into `signs`
    sides: np.ndarray  # TRAIN, VALIDATION or TEST
    signs: tuple[str, ...]

    def side(self, side: int) -> "Samples":
        """The samples on one side of the split, in their order."""
        chosen = np.flatnonzero(self.sides == side).tolist()
        return Samples([self.crops[index] for index in chosen], self.labels[chosen], self.sides[chosen], self.signs)


def dump_samples(samples: Samples) -> bytes:
    arrays = {
        "pixels": np.concatenate([np.empty(0, np.uint8), *(crop.ravel() for crop in samples.crops)]),
        "shapes": np.array([crop.shape for crop in samples.crops], np.int64).reshape(-1, 3),
        "labels": np.ascontiguousarray(samples.labels, np.int64),
        "sides": np.ascontiguousarray(samples.sides, np.int64),
    }
    return safetensors.save(arrays, as_metadata({"signs": samples.signs}))


def load_samples(data: bytes) -> Samples:
    arrays = safetensors.load(data)
    lengths = arrays["shapes"].prod(axis=1)
    crops = [
        arrays["pixels"][end - length : end].reshape(shape)
        for end, length, shape in zip(lengths.cumsum(), lengths, arrays["shapes"], strict=True)
    ]
    return Samples(crops, arrays["labels"], arrays["sides"], tuple(read_description(data)["signs"]))
