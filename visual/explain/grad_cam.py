"""Grad-CAM (Selvaraju et al., 2017): the parts of a crop that speak for a sign."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from training.engine.classifier import Classifier
from training.engine.devices import mixed_precision


def grad_cam(classifier: Classifier, crops: Sequence[np.ndarray], targets: Sequence[int]) -> list[np.ndarray]:
    """One float32 map a crop, of its height and width, for the sign whose index is in `targets`.

    A map is scaled to a peak of 1. Where nothing on the crop speaks for the sign, it stays zero.
    """
    if len(crops) != len(targets):
        raise ValueError(f"{len(crops)} crops need as many targets, not {len(targets)}")
    signs = torch.as_tensor(targets, dtype=torch.int64, device=classifier.device)
    grids: list[np.ndarray] = []
    for images in classifier.batches(crops):
        grids.extend(_evidence(classifier, images, signs[len(grids) : len(grids) + len(images)]))
    return [_onto_crop(grid, classifier, *crop.shape[:2]) for grid, crop in zip(grids, crops, strict=True)]


def _evidence(classifier: Classifier, images: Tensor, signs: Tensor) -> np.ndarray:
    # Only the head is differentiated, so the trunk, which is nearly all of the work, keeps no graph.
    with torch.no_grad(), mixed_precision(classifier.device):
        features = classifier.network.trunk(images).float()
    with torch.enable_grad():
        logits = classifier.network.head(features.requires_grad_())
        (gradients,) = torch.autograd.grad(logits.gather(1, signs[:, None]).sum(), features)
    weights = gradients.mean(dim=(2, 3), keepdim=True)
    return (weights * features.detach()).sum(dim=1).relu().cpu().numpy()


def _onto_crop(grid: np.ndarray, classifier: Classifier, height: int, width: int) -> np.ndarray:
    """Sample the grid at each of the crop's pixels.

    Merely resizing it would be wrong twice: the crop fills only part of the square, and unpadded
    convolutions leave a grid that covers only the square's middle.
    """
    at, stride = classifier.framing.place(height, width), classifier.network.stride

    def cell_of_pixel(start: int, placed: int, pixels: int, cells: int) -> tuple[float, float]:
        scale = placed / pixels
        first_pixel_from_centre = start + scale / 2 - classifier.framing.size / 2
        return scale / stride, first_pixel_from_centre / stride + (cells - 1) / 2

    x_scale, x_offset = cell_of_pixel(at.left, at.width, width, grid.shape[1])
    y_scale, y_offset = cell_of_pixel(at.top, at.height, height, grid.shape[0])
    heat = cv2.warpAffine(
        grid,
        np.array([[x_scale, 0, x_offset], [0, y_scale, y_offset]]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    peak = heat.max()
    return heat / peak if peak > 0 else heat
