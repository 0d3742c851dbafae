"""Networks that give each cell of an image a score for each character, and one for holding none."""

import math

import torch
from torch import Tensor, nn

from training.engine.handwriting.mdlstm import paper_layers
from training.engine.handwriting.recipes import TextRecipe
from training.engine.handwriting.texts import GAP

_GAPS_TO_A_CHARACTER = 20  # about, among a paragraph's cells


def build_network(recipe: TextRecipe, characters: int) -> nn.Module:
    layers, width = paper_layers(recipe.dropout) if recipe.network == "mdlstm" else _convolutions(recipe)
    return nn.Sequential(*layers, _Output(width, characters))


def _convolutions(recipe: TextRecipe) -> tuple[list[nn.Module], int]:
    """It sees about two line heights down and five across, so a whole page reads as a few lines do."""
    wide = recipe.channels
    narrow, middle = wide // 4, wide // 2
    down, across = recipe.cell_height // 2, recipe.cell_width // 2
    first = min(down, 2), min(across, 2)
    layers = [
        _convolution(1, narrow, (5, 5), stride=2),
        _convolution(narrow, middle, (3, 3), pool=first),
        _Residual(_convolution(middle, middle, (3, 3))),
        _convolution(middle, wide, (3, 3), pool=(down // first[0], across // first[1])),
        _Residual(_convolution(wide, wide, (3, 3)), nn.Dropout(recipe.dropout)),
        _Residual(_convolution(wide, wide, (3, 3), spread=2), nn.Dropout(recipe.dropout)),
        _Residual(_convolution(wide, wide, (1, 5), spread=2), nn.Dropout(recipe.dropout)),
        _Residual(_convolution(wide, wide, (1, 5), spread=3), nn.Dropout(recipe.dropout)),
    ]
    return layers, wide


def _convolution(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: int = 1, pool: tuple[int, int] = (1, 1), spread: int = 1
) -> nn.Module:
    padding = kernel[0] // 2, kernel[1] // 2 * spread
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, (1, spread), bias=False),
        nn.MaxPool2d(pool) if pool != (1, 1) else nn.Identity(),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class _Output(nn.Linear):
    """To batch × rows × columns × classes. It starts by expecting gaps, as most cells are."""

    def __init__(self, inputs: int, characters: int) -> None:
        super().__init__(inputs, characters + 1)
        with torch.no_grad():
            self.weight.mul_(0.3)
            self.bias.zero_()[GAP] = math.log(_GAPS_TO_A_CHARACTER * characters)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.permute(0, 2, 3, 1))
