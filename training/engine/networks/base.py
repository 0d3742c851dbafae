"""What the training loop and the explanation methods need of every architecture."""

from torch import Tensor, nn


class Network(nn.Module):
    """A classifier cut in two at the layer that heatmaps explain.

    `trunk` gives that layer's feature maps: at least 7×7 cells, centred on the image and `stride` pixels apart.
    `head` turns them into one logit a sign.
    """

    def __init__(self, trunk: nn.Module, head: nn.Module, stride: int) -> None:
        super().__init__()
        self.trunk = trunk
        self.head = head
        self.stride = stride

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.head(self.trunk(images))
        return logits
