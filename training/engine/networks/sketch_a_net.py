"""Sketch-a-Net (Yu et al., 2015) with batch norm, as Can, Odobez and Gatica-Perez (2018) trained it."""

from torch import nn

from glyphlab.errors import Refusal
from training.engine.networks.base import Network


def sketch_a_net(
    sign_count: int, size: int, *, width: int = 64, first_kernel: int = 15, first_stride: int = 3
) -> Network:
    """The defaults are the published network, meant for 225 px. Heatmaps explain the fifth convolution."""
    grid = _pooled(_pooled((size - first_kernel) // first_stride + 1) - 4)
    if grid < 7:
        raise Refusal(f"Images of {size} px are too small for this Sketch-a-Net. Choose a larger size.")
    trunk = nn.Sequential(
        _convolution(3, width, first_kernel, stride=first_stride),
        nn.MaxPool2d(3, 2),
        _convolution(width, 2 * width, 5),
        nn.MaxPool2d(3, 2),
        _convolution(2 * width, 4 * width, 3, padding=1),
        _convolution(4 * width, 4 * width, 3, padding=1),
        _convolution(4 * width, 4 * width, 3, padding=1),
    )
    # The paper's last three convolutions each give a single cell. Linear layers are the same sums, computed faster.
    head = nn.Sequential(
        nn.MaxPool2d(3, 2),
        nn.Flatten(),
        _dense(4 * width * _pooled(grid) ** 2, 8 * width),
        _dense(8 * width, 8 * width),
        nn.Linear(8 * width, sign_count),
    )
    network = Network(trunk, head, stride=4 * first_stride)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
    return network


def _pooled(edge: int) -> int:
    return (edge - 3) // 2 + 1


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.5))
