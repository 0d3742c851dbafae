"""Sketch-a-Net (Yu et al., 2015) with batch norm, as Can, Odobez and Gatica-Perez (2018) trained it.

Heatmaps explain the fifth convolution.
"""

from torch import nn

from training.engine.networks.base import Blueprint, Network, convolution, dense, with_glorot_weights


def sketch_a_net(blueprint: Blueprint) -> Network:
    return (_published if blueprint.model == "sketch-a-net" else _small)(blueprint.sign_count, blueprint.size)


def _published(sign_count: int, size: int) -> Network:
    """The published network, meant for 225 px."""
    width, kernel, stride = 64, 15, 3
    grid = _grid(size, kernel, stride, padding=0)
    trunk = _trunk(width, kernel, stride, padding=0)
    head = _head(nn.MaxPool2d(3, 2), 4 * width * _pooled(grid) ** 2, 8 * width, sign_count)
    return with_glorot_weights(Network(trunk, head, 4 * stride))


def _small(sign_count: int, size: int) -> Network:
    """The same layers at a quarter of the width, with two changes that put its heatmaps on the telling strokes.

    The second convolution is padded, so that the grid reaches the image's edge. The last pool averages the whole
    grid, because Grad-CAM averages over places and misreads a head that tells them apart.
    """
    width, kernel, stride = 16, 7, 2
    grid = _grid(size, kernel, stride, padding=2)
    trunk = _trunk(width, kernel, stride, padding=2)
    head = _head(nn.AvgPool2d(grid), 4 * width, 8 * width, sign_count)
    return with_glorot_weights(Network(trunk, head, 4 * stride))


def _grid(size: int, kernel: int, stride: int, padding: int) -> int:
    return _pooled(_pooled((size - kernel) // stride + 1) + 2 * padding - 4)


def _pooled(edge: int) -> int:
    return (edge - 3) // 2 + 1


def _trunk(width: int, kernel: int, stride: int, padding: int) -> nn.Sequential:
    return nn.Sequential(
        convolution(3, width, kernel, stride=stride),
        nn.MaxPool2d(3, 2),
        convolution(width, 2 * width, 5, padding=padding),
        nn.MaxPool2d(3, 2),
        convolution(2 * width, 4 * width, 3, padding=1),
        convolution(4 * width, 4 * width, 3, padding=1),
        convolution(4 * width, 4 * width, 3, padding=1),
    )


def _head(pool: nn.Module, inputs: int, hidden: int, sign_count: int) -> nn.Sequential:
    # The paper's last three convolutions each give a single cell, so they are linear layers.
    return nn.Sequential(
        pool, nn.Flatten(), dense(inputs, hidden), dense(hidden, hidden), nn.Linear(hidden, sign_count)
    )
