"""LeNet with batch norm, ReLU and dropout. The widths give it 45 M weights at 224 px; can-2018 reports 44 M."""

from torch import nn

from training.engine.networks.base import Blueprint, Network, convolution, dense, with_glorot_weights


def lenet(blueprint: Blueprint) -> Network:
    trunk = nn.Sequential(convolution(3, 16, 5), nn.MaxPool2d(2), convolution(16, 32, 5), nn.MaxPool2d(2))
    grid = blueprint.size // 4 - 3
    head = nn.Sequential(nn.Flatten(), dense(32 * grid**2, 500), nn.Linear(500, blueprint.sign_count))
    return with_glorot_weights(Network(trunk, head, stride=4))
