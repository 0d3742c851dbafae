"""Evening out frequent and rare signs, as Can, Odobez and Gatica-Perez (2017) do. Free of torch."""

from dataclasses import replace

import cv2
import numpy as np

from training.engine.samples import LazyCrops, Samples

_ROTATION, _SHIFT, _ZOOM = 15.0, 0.1, 0.2


def undersample(samples: Samples, seed: int) -> Samples:
    """As many of each sign as the rarest has."""
    members = _members(samples, np.random.default_rng(seed))
    return samples.pick(np.concatenate([indices[: min(map(len, members))] for indices in members]))


def oversample(samples: Samples, each: int, seed: int) -> Samples:
    """`each` of every sign: its originals, and then copies that are turned, shifted and zoomed as they are read."""
    random = np.random.default_rng(seed)
    members = _members(samples, random)
    repeated = samples.pick(np.concatenate([np.resize(indices, each) for indices in members]))
    is_copy = np.concatenate([np.arange(each) >= len(indices) for indices in members])
    changes = random.uniform(-1, 1, (len(is_copy), 4)) * [_ROTATION, _ZOOM, _SHIFT, _SHIFT]

    def crop(index: int) -> np.ndarray:
        return _warp(repeated.crops[index], *changes[index]) if is_copy[index] else repeated.crops[index]

    return replace(repeated, crops=LazyCrops(len(is_copy), crop))


def class_weights(labels: np.ndarray, sign_count: int) -> np.ndarray:
    """Gives every sign the same total weight, and the samples a mean weight of 1."""
    counts = np.bincount(labels, minlength=sign_count)
    return (len(labels) / np.count_nonzero(counts) / counts.clip(1)).astype(np.float32)


def _members(samples: Samples, random: np.random.Generator) -> list[np.ndarray]:
    return [random.permutation(np.flatnonzero(samples.labels == label)) for label in np.unique(samples.labels)]


def _warp(crop: np.ndarray, angle: float, zoom: float, right: float, down: float) -> np.ndarray:
    height, width = crop.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, 1 + zoom)
    matrix[:, 2] += right * width, down * height
    return cv2.warpAffine(crop, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
