"""VGG, ResNet and EfficientNet. Heatmaps explain the last stage that still has 7 × 7 cells."""

from itertools import accumulate
from operator import mul
from typing import Any

from torch import nn

from training.engine.networks.base import Blueprint, Network
from training.engine.networks.pretrained import load_published

_LEAST_CELLS = 7


def vgg(blueprint: Blueprint) -> Network:
    """The convolutions, averaged over the image. ImageNet's dense layers are left off."""
    from torchvision.models.vgg import cfgs, make_layers

    layers = make_layers(cfgs[{"vgg-16": "D", "vgg-19": "E"}[blueprint.model]])
    for layer in layers:
        if isinstance(layer, nn.Conv2d):  # without batch norm, torch's default lets the signal die out
            nn.init.kaiming_normal_(layer.weight)
    load_published(layers, blueprint, "features.")
    pools = [index for index, layer in enumerate(layers) if isinstance(layer, nn.MaxPool2d)]
    stages = [layers[start:end] for start, end in zip([0, *pools], pools, strict=False)]
    return _cut(stages, [1, 2, 2, 2, 2], 512, blueprint)


def resnet(blueprint: Blueprint) -> Network:
    model = timm_model(blueprint)
    stem = nn.Sequential(model.conv1, model.bn1, model.act1, model.maxpool)
    stages = [stem, model.layer1, model.layer2, model.layer3, model.layer4]
    return _cut(stages, [4, 1, 2, 2, 2], model.num_features, blueprint)


def efficientnet(blueprint: Blueprint) -> Network:
    model = timm_model(blueprint)
    *early, last = model.blocks
    stages = [nn.Sequential(model.conv_stem, model.bn1), *early, nn.Sequential(last, model.conv_head, model.bn2)]
    return _cut(stages, [2, 1, 2, 2, 2, 1, 2, 1], model.num_features, blueprint)


def timm_model(blueprint: Blueprint, **options: Any) -> Any:
    import timm  # slow to import, and the default model does not need it

    name = blueprint.architecture.repository.removeprefix("timm/")
    model = timm.create_model(name, num_classes=0, drop_path_rate=blueprint.stochastic_depth, **options)
    load_published(model, blueprint)
    return model


def _cut(stages: list[nn.Module], steps: list[int], width: int, blueprint: Blueprint) -> Network:
    strides = [stride for stride in accumulate(steps, mul) if blueprint.size // stride >= _LEAST_CELLS]
    top = nn.Linear(width, blueprint.sign_count)
    head = nn.Sequential(*stages[len(strides) :], nn.AdaptiveAvgPool2d(1), nn.Flatten(), top)
    return Network(nn.Sequential(*stages[: len(strides)]), head, strides[-1])
