"""The classifiers that turn a network's features, or a descriptor, into one logit a sign."""

import torch
from torch import Tensor, nn

from training.engine.networks.base import dense

_HIDDEN_UNITS = {"shallow-512": 512, "shallow-1024": 1024}


class Centring(nn.Module):
    """Brings the vectors that an SVM sees to a mean of 0 and a typical length of 1, whatever made them."""

    mean: Tensor
    length: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("length", torch.ones(()))

    def fit(self, vectors: Tensor) -> None:
        self.mean.copy_(vectors.mean(dim=0))
        self.length.copy_((vectors - self.mean).square().sum(dim=1).mean().sqrt().clamp(min=1e-6))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.length


def build_top(name: str, linear: nn.Linear, dropout: float) -> nn.Sequential:
    """`linear` is the architecture's own last layer."""
    if name == "svm":
        return nn.Sequential(Centring(linear.in_features), linear)
    if units := _HIDDEN_UNITS.get(name):
        return nn.Sequential(
            nn.Dropout(dropout), dense(linear.in_features, units), nn.Linear(units, linear.out_features)
        )
    return nn.Sequential(nn.Dropout(dropout), linear)
