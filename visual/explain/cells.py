"""What class activation maps share: a layer's gradients, and the way from its grid back onto the crop."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from training.engine.classifier import Classifier
from training.engine.devices import mixed_precision
from training.engine.framing import Framing
from training.engine.networks.base import Layers


def features_and_gradients(below: Layers, above: Layers, images: Tensor, signs: Tensor) -> tuple[Tensor, Tensor]:
    # Only the layers above are differentiated, so those below, which are mostly the larger part, keep no graph.
    with torch.no_grad(), mixed_precision(str(images.device)):
        features = below(images).float()
    with torch.enable_grad():
        logits = above(features.requires_grad_())
        (gradients,) = torch.autograd.grad(logits.gather(1, signs[:, None]).sum(), features)
    return features.detach(), gradients


def maps_on_crops(
    classifier: Classifier,
    crops: Sequence[np.ndarray],
    targets: Sequence[int],
    evidence: Callable[[Tensor, Tensor], Tensor],
    stride: float,
) -> list[np.ndarray]:
    """`evidence` turns images and their signs into grids, whose cells lie `stride` pixels apart."""
    if len(crops) != len(targets):
        raise ValueError(f"{len(crops)} crops need as many targets, not {len(targets)}")
    signs = torch.as_tensor(targets, dtype=torch.int64, device=classifier.device)
    maps: list[np.ndarray] = []
    for images in classifier.batches(crops):
        for grid in evidence(images, signs[len(maps) : len(maps) + len(images)]).cpu().numpy():
            maps.append(_onto_crop(grid, stride, classifier.framing, *crops[len(maps)].shape[:2]))
    return maps


def _onto_crop(grid: np.ndarray, stride: float, framing: Framing, height: int, width: int) -> np.ndarray:
    """Sample the grid at each of the crop's pixels.

    Merely resizing it would be wrong twice: the crop fills only part of the square, and unpadded
    convolutions leave a grid that covers only the square's middle.
    """
    at = framing.place(height, width)

    def cell_of_pixel(start: int, placed: int, pixels: int, cells: int) -> tuple[float, float]:
        scale = placed / pixels
        first_pixel_from_centre = start + scale / 2 - framing.size / 2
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
