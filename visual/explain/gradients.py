"""Maps of single pixels: gradient saliency, and guided backpropagation."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from training.engine.classifier import Classifier

_ACTIVATIONS = {functional.relu, torch.relu, torch.Tensor.relu, functional.silu, functional.gelu}


class _Guidance(TorchFunctionMode):
    """Lets only positive gradients back through each activation, however the network calls it."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in _ACTIVATIONS and result.requires_grad:
            result.register_hook(torch.relu)
        return result


def pixel_gradients(
    classifier: Classifier, crops: Sequence[np.ndarray], targets: Sequence[int], *, guided: bool
) -> list[np.ndarray]:
    """For each crop and of its size: how strongly each pixel moves the target's logit. Not scaled."""
    signs = torch.as_tensor(targets, dtype=torch.int64, device=classifier.device)
    squares: list[np.ndarray] = []
    for images in classifier.batches(crops):
        with torch.enable_grad():
            with _Guidance() if guided else nullcontext():
                logits = classifier.network(images.requires_grad_())
            chosen = logits.gather(1, signs[len(squares) : len(squares) + len(images), None])
            (gradients,) = torch.autograd.grad(chosen.sum(), images)
        squares.extend(gradients.abs().amax(dim=1).cpu().numpy())
    maps = []
    for square, crop in zip(squares, crops, strict=True):
        at = classifier.framing.place(*crop.shape[:2])
        placed = Image.fromarray(square[at.top : at.top + at.height, at.left : at.left + at.width])
        maps.append(np.asarray(placed.resize((crop.shape[1], crop.shape[0]), Image.Resampling.BILINEAR)))
    return maps
