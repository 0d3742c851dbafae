"""A small residual network for images of 32 to 64 px, whose explained layer has a cell every 4 px."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.engine.networks.base import Blueprint, Layers, Network

_STRIDE = 4
_WIDTH = 192
# Maxima are large, and logits at their full scale make the first steps erratic.
_LOGIT_SCALE = 0.3
# After so many blocks a cell sees 10 px, and so a piece of a stroke. At the trunk's end it sees most of the glyph.
_EARLY_BLOCKS = 2


def residual(blueprint: Blueprint) -> Network:
    """One net, or a committee whose logits are the mean of its members'."""
    members = blueprint.architecture.members
    trunks, necks = [_trunk() for _ in range(members)], [_neck() for _ in range(members)]
    top = nn.Linear(members * _WIDTH, blueprint.sign_count)
    if members == 1:
        return _Single(trunks[0], nn.Sequential(*necks[0], top), _STRIDE)
    return _Committee(nn.Sequential(_Trunks(trunks)), nn.Sequential(_Necks(necks), top), _STRIDE)


class _Single(Network):
    def early_cut(self) -> tuple[Layers, Layers]:
        return self.trunk[:_EARLY_BLOCKS], nn.Sequential(self.trunk[_EARLY_BLOCKS:], self.head)


class _Committee(Network):
    def early_cut(self) -> tuple[Layers, Layers]:
        members: list[Any] = list(self.trunk[0].children())

        def above(features: Tensor) -> Tensor:
            shares = zip(members, features.chunk(len(members), dim=1), strict=True)
            return self.head(torch.cat([member[_EARLY_BLOCKS:](share) for member, share in shares], dim=1))

        return _Trunks(member[:_EARLY_BLOCKS] for member in members).eval(), above


def _trunk() -> nn.Sequential:
    return nn.Sequential(
        # An even kernel keeps the grid centred on the image.
        _activated(32, nn.Conv2d(3, 32, 4, stride=2, padding=1, bias=False)),
        # Pooling comes before the norm and the activation, which then have a quarter of the work.
        _activated(96, _convolution(32, 96), nn.MaxPool2d(2)),
        _Residual(96),
        _activated(_WIDTH, _convolution(96, _WIDTH)),
    )


def _neck() -> nn.Sequential:
    return nn.Sequential(nn.MaxPool2d(2), _Residual(_WIDTH), _StrongestEvidence())


def _convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


def _activated(channels: int, *layers: nn.Module) -> nn.Module:
    return nn.Sequential(*layers, nn.BatchNorm2d(channels), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = _activated(channels, _convolution(channels, channels))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


class _StrongestEvidence(nn.Module):
    """Each feature's maximum over the image."""

    def forward(self, features: Tensor) -> Tensor:
        return _LOGIT_SCALE * functional.max_pool2d(features, features.shape[2:]).flatten(1)


class _Trunks(nn.ModuleList):
    """In training each member gets its own share of the batch, so that they learn apart. Otherwise all see all."""

    def forward(self, images: Tensor) -> Tensor:
        if self.training:
            return torch.cat([member(share) for member, share in zip(self, images.chunk(len(self)), strict=True)])
        return torch.cat([member(images) for member in self], dim=1)


class _Necks(nn.ModuleList):
    def forward(self, features: Tensor) -> Tensor:
        apart = features.shape[1] == _WIDTH
        shares = features.chunk(len(self), dim=0 if apart else 1)
        vectors = [member(share) for member, share in zip(self, shares, strict=True)]
        # With zeros in the others' places, each member meets only its own part of the top.
        return torch.block_diag(*vectors) if apart else torch.cat(vectors, dim=1) / len(self)
