"""LayerCAM (Jiang et al., 2021): each cell is weighted by its own gradient, so an early layer can be explained."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.engine.classifier import Classifier
from visual.explain.cells import features_and_gradients, maps_on_crops

_STEPS_A_CELL = 4
_NUDGES = ((-1, -1), (1, 0), (0, 2), (2, 1))  # steps down and right. No two share a row or a column


def layer_cam(classifier: Classifier, crops: Sequence[np.ndarray], targets: Sequence[int]) -> list[np.ndarray]:
    """Maps like those of `grad_cam`, each the sum of four that come from slightly moved images.

    Max-pooling gives gradient to few cells, and which they are depends on where the grid happens to fall.
    """
    below, above = classifier.network.early_cut()
    step = classifier.network.stride / _STEPS_A_CELL

    def nudged(images: Tensor, signs: Tensor, down: int, right: int) -> Tensor:
        pixels = int(down * step), int(right * step)
        features, gradients = features_and_gradients(below, above, _moved(images, *pixels), signs)
        cells = (gradients.relu() * features).sum(dim=1, keepdim=True).relu()
        fine = functional.interpolate(cells, scale_factor=_STEPS_A_CELL, mode="bilinear")
        return _moved(fine, -round(pixels[0] / step), -round(pixels[1] / step))[:, 0]

    def evidence(images: Tensor, signs: Tensor) -> Tensor:
        return torch.stack([nudged(images, signs, *nudge) for nudge in _NUDGES]).sum(dim=0)

    return maps_on_crops(classifier, crops, targets, evidence, step)


def _moved(images: Tensor, down: int, right: int) -> Tensor:
    """The edge is repeated into the gap."""
    moved = functional.pad(images, (right, -right, down, -down), mode="replicate")
    return moved.contiguous(memory_format=torch.channels_last)
