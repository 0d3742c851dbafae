"""From a recipe's model name to a network. A new family needs a factory here, and its members in `architectures`."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from training.engine import descriptors
from training.engine.architectures import ARCHITECTURES, Family
from training.engine.networks.attentive import cvt, vit
from training.engine.networks.base import Blueprint, Network
from training.engine.networks.convolutional import efficientnet, resnet, vgg
from training.engine.networks.lenet import lenet
from training.engine.networks.residual import residual
from training.engine.networks.sketch_a_net import sketch_a_net
from training.engine.networks.tops import build_top
from training.engine.recipes import Recipe

_OF_FAMILY: dict[Family, Callable[[Blueprint], Network]] = {
    "residual": residual,
    "lenet": lenet,
    "sketch": sketch_a_net,
    "vgg": vgg,
    "resnet": resnet,
    "efficientnet": efficientnet,
    "vit": vit,
    "cvt": cvt,
}
# The models that look at images, and so have heatmaps.
FACTORIES = {name: _OF_FAMILY[each.family] for name, each in ARCHITECTURES.items() if each.has_network}


def _over_descriptor(blueprint: Blueprint) -> Network:
    """Only a top. HOOSC's vocabulary is kept with it, so that it is saved with it."""
    bagged = blueprint.model == "hoosc"
    top = nn.Linear(descriptors.WORDS if bagged else descriptors.HOG_LENGTH, blueprint.sign_count)
    network = Network(nn.Sequential(), nn.Sequential(top), stride=0)
    if bagged:
        network.register_buffer("vocabulary", torch.zeros(descriptors.WORDS, descriptors.HOOSC_LENGTH))
    return network


def build_network(
    model: str,
    sign_count: int,
    size: int,
    *,
    top: str = "linear",
    weights: Path | None = None,
    dropout: float = 0.0,
    stochastic_depth: float = 0.0,
) -> Network:
    Recipe(model=model, size=size).check()
    network = FACTORIES.get(model, _over_descriptor)(Blueprint(model, sign_count, size, weights, stochastic_depth))
    assert isinstance(network.top, nn.Linear)
    network.head[-1] = build_top(top, network.top, dropout)
    return network
