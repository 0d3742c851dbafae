"""Muon (Jordan et al., 2024): momentum whose steps are orthogonalised, which needs fewer epochs than Adam.

torch's own Muon takes only matrices, and cannot flatten channels-last filters without a copy.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from training.engine.devices import mixed_precision

_MOMENTUM = 0.9
_NEWTON_SCHULZ_STEPS = 3


class Muon:
    """For convolutions followed by batch norm. Their scale has no effect, so it is held fixed in place of decay."""

    def __init__(self, filters: Iterable[Tensor]) -> None:
        self._filters = [(weight, torch.zeros_like(weight), weight.detach().norm()) for weight in filters]

    def state(self) -> dict[str, Tensor]:
        """Its own tensors, not copies."""
        momenta = {f"muon momentum {index}": momentum for index, (_, momentum, _) in enumerate(self._filters)}
        return momenta | {f"muon norm {index}": norm for index, (_, _, norm) in enumerate(self._filters)}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Move each weight by about the share `rate` of its norm."""
        for weight, momentum, norm in self._filters:
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            look_ahead = weight.grad.lerp(momentum, _MOMENTUM).permute(0, 2, 3, 1)
            direction = orthogonalise(look_ahead.flatten(1)).view(look_ahead.shape).permute(0, 3, 1, 2)
            weight.mul_(norm / weight.norm()).addcmul_(direction, norm, value=-rate / math.sqrt(len(weight)))


def orthogonalise(matrix: Tensor) -> Tensor:
    """Keep the singular vectors and bring the singular values near 1, by Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    with mixed_precision(str(matrix.device)):
        for _ in range(_NEWTON_SCHULZ_STEPS):
            gram = matrix @ matrix.T
            polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix
