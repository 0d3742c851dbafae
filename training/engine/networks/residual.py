"""A small residual network for images of about 32 px, whose last layer is fine enough to explain."""

from torch import Tensor, nn
from torch.nn import functional

from training.engine.networks.base import Network


def residual(sign_count: int, size: int, *, width: int = 48) -> Network:
    trunk = nn.Sequential(
        _convolution(3, width, pool=True),
        _convolution(width, 2 * width, pool=True),
        _Residual(2 * width),
        _convolution(2 * width, 4 * width),
        _CoarseResidual(4 * width),
    )
    head = nn.Sequential(nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(4 * width, sign_count))
    return Network(trunk, head, stride=4)


def _convolution(inputs: int, outputs: int, pool: bool = False) -> nn.Module:
    # Pooling comes before the norm and the activation, which then have a quarter of the work.
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.MaxPool2d(2) if pool else nn.Identity(),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = _convolution(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


class _CoarseResidual(_Residual):
    """Looks at the whole glyph at half the resolution, and adds what it sees to the fine grid."""

    def forward(self, features: Tensor) -> Tensor:
        context = self.branch(functional.max_pool2d(features, 2))
        return features + functional.interpolate(context, features.shape[2:])
