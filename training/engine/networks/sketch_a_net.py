"""Sketch-a-Net (Yu et al., 2015) with batch norm, as Can, Odobez and Gatica-Perez (2018) trained it.

Heatmaps explain the fifth convolution.
"""

from torch import nn

from glyphlab.errors import Refusal
from training.engine.networks.base import Network


def sketch_a_net(sign_count: int, size: int) -> Network:
    """The published network, meant for 225 px."""
    width, kernel, stride = 64, 15, 3
    grid = _grid(size, kernel, stride, padding=0)
    trunk = _trunk(width, kernel, stride, padding=0)
    head = _head(nn.MaxPool2d(3, 2), 4 * width * _pooled(grid) ** 2, 8 * width, sign_count)
    return _with_glorot_weights(Network(trunk, head, 4 * stride))


def sketch_a_net_small(sign_count: int, size: int) -> Network:
    """The same layers at a quarter of the width, with two changes that put its heatmaps on the telling strokes.

    The second convolution is padded, so that the grid reaches the image's edge. The last pool averages the whole
    grid, because Grad-CAM averages over places and misreads a head that tells them apart.
    """
    width, kernel, stride = 16, 7, 2
    grid = _grid(size, kernel, stride, padding=2)
    trunk = _trunk(width, kernel, stride, padding=2)
    head = _head(nn.AvgPool2d(grid), 4 * width, 8 * width, sign_count)
    return _with_glorot_weights(Network(trunk, head, 4 * stride))


def _grid(size: int, kernel: int, stride: int, padding: int) -> int:
    grid = _pooled(_pooled((size - kernel) // stride + 1) + 2 * padding - 4)
    if grid < 7:
        raise Refusal(f"Images of {size} px are too small for this Sketch-a-Net. Choose a larger size.")
    return grid


def _pooled(edge: int) -> int:
    return (edge - 3) // 2 + 1


def _trunk(width: int, kernel: int, stride: int, padding: int) -> nn.Module:
    return nn.Sequential(
        _convolution(3, width, kernel, stride=stride),
        nn.MaxPool2d(3, 2),
        _convolution(width, 2 * width, 5, padding=padding),
        nn.MaxPool2d(3, 2),
        _convolution(2 * width, 4 * width, 3, padding=1),
        _convolution(4 * width, 4 * width, 3, padding=1),
        _convolution(4 * width, 4 * width, 3, padding=1),
    )


def _head(pool: nn.Module, inputs: int, hidden: int, sign_count: int) -> nn.Module:
    # The paper's last three convolutions each give a single cell, so they are linear layers.
    return nn.Sequential(
        pool, nn.Flatten(), _dense(inputs, hidden), _dense(hidden, hidden), nn.Linear(hidden, sign_count)
    )


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.5))


def _with_glorot_weights(network: Network) -> Network:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
    return network
