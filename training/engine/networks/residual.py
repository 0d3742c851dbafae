"""A small residual network for images of 32 to 64 px, whose explained layer has a cell every 4 px."""

from torch import Tensor, nn
from torch.nn import functional

from glyphlab.errors import Refusal
from training.engine.networks.base import Network

_STRIDE = 4
# Maxima are large, and logits at their full scale make the first steps erratic.
_LOGIT_SCALE = 0.3


def residual(sign_count: int, size: int) -> Network:
    if size < 32 or size % (2 * _STRIDE):
        raise Refusal(f"The residual net cannot take images of {size} px. Choose a multiple of 8, from 32 up.")
    trunk = nn.Sequential(
        # An even kernel keeps the grid centred on the image.
        _activated(32, nn.Conv2d(3, 32, 4, stride=2, padding=1, bias=False)),
        # Pooling comes before the norm and the activation, which then have a quarter of the work.
        _activated(96, _convolution(32, 96), nn.MaxPool2d(2)),
        _Residual(96),
        _activated(192, _convolution(96, 192)),
    )
    head = nn.Sequential(nn.MaxPool2d(2), _Residual(192), _StrongestEvidence(192, sign_count))
    return Network(trunk, head, _STRIDE)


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


class _StrongestEvidence(nn.Linear):
    """Logits from each feature's maximum over the image."""

    def forward(self, features: Tensor) -> Tensor:
        return _LOGIT_SCALE * super().forward(functional.max_pool2d(features, features.shape[2:]).flatten(1))
