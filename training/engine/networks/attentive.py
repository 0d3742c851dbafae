"""ViT, DeiT and CvT, cut at the input of their last attention.

They read only their class token, so what the last block makes of the patches has no bearing on the answer.
"""

from typing import Any

import torch
from torch import Tensor, nn

from training.engine.networks.base import Blueprint, Network
from training.engine.networks.convolutional import timm_model
from training.engine.networks.pretrained import load_published

_STRIDE = 16
_CVT_DEPTHS = {"cvt-13": [1, 2, 10], "cvt-21": [1, 4, 16]}


def vit(blueprint: Blueprint) -> Network:
    model = timm_model(blueprint, img_size=blueprint.size)
    *early, last = model.blocks
    trunk = nn.Sequential(_Embedding(model.patch_embed, model.cls_token, model.pos_embed), *early, _AsGrid(last.norm1))
    head = nn.Sequential(_LastVitBlock(last, model.norm), nn.Linear(model.num_features, blueprint.sign_count))
    return Network(trunk, head, _STRIDE)


def cvt(blueprint: Blueprint) -> Network:
    from transformers import CvtConfig, CvtForImageClassification  # slow to import

    config = CvtConfig(depth=_CVT_DEPTHS[blueprint.model], drop_path_rate=[0.0, 0.0, blueprint.stochastic_depth])
    model: Any = CvtForImageClassification(config)
    model.classifier = nn.Identity()
    load_published(model, blueprint)
    *stages, final = model.cvt.encoder.stages
    *early, last = final.layers
    trunk = nn.Sequential(
        *map(_CvtStage, stages),
        _Embedding(final.embedding, final.cls_token),
        *map(_CvtLayer, early),
        _AsGrid(last.layernorm_before),
    )
    head = nn.Sequential(_LastCvtLayer(last, model.layernorm), nn.Linear(config.embed_dim[-1], blueprint.sign_count))
    return Network(trunk, head, _STRIDE)


def _edge(tokens: Tensor) -> int:
    return round((tokens.shape[1] - 1) ** 0.5)


class _Embedding(nn.Module):
    def __init__(self, patches: nn.Module, class_token: nn.Parameter, positions: nn.Parameter | None = None) -> None:
        super().__init__()
        self.patches, self.class_token, self.positions = patches, class_token, positions

    def forward(self, images: Tensor) -> Tensor:
        patches = self.patches(images)
        patches = patches.flatten(2).mT if patches.ndim == 4 else patches
        tokens = torch.cat([self.class_token.expand(len(images), -1, -1), patches], dim=1)
        return tokens if self.positions is None else tokens + self.positions


class _AsGrid(nn.Module):
    """The normalised patches as feature maps. The class token, normalised and raw, rides along in every cell."""

    def __init__(self, norm: nn.Module) -> None:
        super().__init__()
        self.norm = norm

    def forward(self, tokens: Tensor) -> Tensor:
        normalised = self.norm(tokens)
        cells = torch.cat(torch.broadcast_tensors(normalised[:, 1:], normalised[:, :1], tokens[:, :1]), dim=2)
        return cells.mT.unflatten(2, (_edge(tokens), -1))


def _from_grid(grid: Tensor) -> tuple[Tensor, Tensor]:
    """The attention's input, and the raw class token."""
    # A class activation map differentiates the head alone. The class token lies nowhere, so it must add no heat.
    patches = grid.flatten(2).mT.chunk(3, dim=2)[0]
    _, normalised, raw = (grid.detach() if grid.is_leaf else grid)[:, None, :, 0, 0].chunk(3, dim=2)
    return torch.cat([normalised, patches], dim=1), raw


class _LastVitBlock(nn.Module):
    def __init__(self, block: Any, norm: nn.Module) -> None:
        super().__init__()
        self.attention, self.drop, self.norm = block.attn, block.drop_path1, norm
        self.mlp = nn.Sequential(block.norm2, block.mlp)

    def forward(self, grid: Tensor) -> Tensor:
        tokens, token = _from_grid(grid)
        token = token + self.drop(self.attention(tokens)[:, :1])
        return self.norm(token + self.drop(self.mlp(token)))[:, 0]


class _CvtStage(nn.Module):
    def __init__(self, stage: nn.Module) -> None:
        super().__init__()
        self.stage = stage

    def forward(self, maps: Tensor) -> Tensor:
        return self.stage(maps)[0]


class _CvtLayer(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, tokens: Tensor) -> Tensor:
        return self.layer(tokens, _edge(tokens), _edge(tokens))


class _LastCvtLayer(nn.Module):
    def __init__(self, layer: Any, norm: nn.Module) -> None:
        super().__init__()
        self.attention, self.drop, self.output, self.norm = layer.attention, layer.drop_path, layer.output, norm
        self.widen = nn.Sequential(layer.layernorm_after, layer.intermediate)

    def forward(self, grid: Tensor) -> Tensor:
        tokens, token = _from_grid(grid)
        token = token + self.drop(self.attention(tokens, _edge(tokens), _edge(tokens))[:, :1])
        return self.norm(self.output(self.widen(token), token))[:, 0]
