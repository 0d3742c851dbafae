"""What the training loop and the explanation methods need of every architecture, and layers that several share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor, nn

from training.engine.architectures import ARCHITECTURES, Architecture

Layers = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Blueprint:
    model: str
    sign_count: int
    size: int  # the image's edge in pixels
    weights: Path | None = None  # published ones to start from
    stochastic_depth: float = 0.0

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.model]


class Network(nn.Module):
    """A classifier cut in two at the layer that heatmaps explain.

    `trunk` gives that layer's feature maps: at least 7×7 cells, centred on the image and `stride` pixels apart.
    `head` turns them into one logit a sign. Its last item is the top, which takes one vector an image.
    """

    def __init__(self, trunk: nn.Sequential, head: nn.Sequential, stride: int) -> None:
        super().__init__()
        self.trunk = trunk
        self.head = head
        self.stride = stride

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.head(self.trunk(images))
        return logits

    def early_cut(self) -> tuple[Layers, Layers]:
        """The network in two, at the layer that LayerCAM explains. That has the trunk's grid, and may lie earlier."""
        return self.trunk, self.head

    @property
    def top(self) -> nn.Module:
        return self.head[-1]

    @property
    def body(self) -> nn.Sequential:
        """All but the top."""
        return nn.Sequential(*self.trunk, *list(self.head)[:-1])

    def fixed_blocks(self, strategy: str) -> list[nn.Module]:
        """The blocks that a strategy leaves as they came."""
        blocks = [block for block in self.body if next(block.parameters(), None) is not None]
        return blocks[: {"frozen": len(blocks), "last-block": -1, "late-blocks": len(blocks) // 2}.get(strategy, 0)]


def convolution(inputs: int, outputs: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Module:
    filters = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(filters, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.5))


def with_glorot_weights(network: Network) -> Network:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
    return network
