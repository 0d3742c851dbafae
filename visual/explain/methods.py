"""Every explanation method behind one function."""

from collections.abc import Sequence

import numpy as np

from training.engine.classifier import Classifier
from visual.explain import DEFAULT_METHOD, METHODS
from visual.explain.grad_cam import grad_cam
from visual.explain.gradients import pixel_gradients
from visual.explain.layer_cam import layer_cam

_PEAK_PERCENTILE = 99  # a lone pixel's spike would leave all the rest of a gradient map uncoloured


def heatmaps(
    classifier: Classifier, crops: Sequence[np.ndarray], targets: Sequence[int], method: str = DEFAULT_METHOD
) -> list[np.ndarray]:
    """One float32 map a crop, of its height and width and from 0 to 1, for the sign whose index is in `targets`."""
    if method not in METHODS:
        raise ValueError(f"the methods are {', '.join(METHODS)}, not {method}")
    if method == "grad-cam":
        return grad_cam(classifier, crops, targets)
    if method == "layer-cam":
        return layer_cam(classifier, crops, targets)
    maps = pixel_gradients(classifier, crops, targets, guided=method != "saliency")
    if method == "guided-grad-cam":
        maps = [fine * coarse for fine, coarse in zip(maps, grad_cam(classifier, crops, targets), strict=True)]
    return [_scaled(heat) for heat in maps]


def _scaled(heat: np.ndarray) -> np.ndarray:
    peak = float(np.percentile(heat, _PEAK_PERCENTILE)) or float(heat.max())
    return (heat / peak).clip(0, 1) if peak else heat
