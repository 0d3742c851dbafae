"""The network of Schall et al. (2018, table 1): LSTMs that sweep an image from its four corners."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_MIRRORS: tuple[list[int], ...] = ([], [-1], [-2], [-2, -1])  # each brings another corner to the top left
_GATES = 5  # input, forget above, forget left, output, and the new content
# Two forget gates can together exceed 1, and the state would then grow without bound along the diagonals.
STATE_LIMIT = 20.0


class MDLSTM(nn.Module):
    """A cell needs only the cells above it and to its left, so a whole diagonal is computed in one step."""

    def __init__(self, inputs: int, cells: int) -> None:
        super().__init__()
        corners = len(_MIRRORS)
        self.from_input = nn.Parameter(torch.randn(corners, inputs, _GATES * cells) / inputs**0.5)
        self.from_neighbours = nn.Parameter(torch.randn(corners, 2 * cells, _GATES * cells) / (8 * cells) ** 0.5)
        self.bias = nn.Parameter(torch.tensor([0.0, -1, -1, 0, 0]).repeat_interleave(cells).repeat(corners, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        """From batch × inputs × rows × columns to batch × (4 × cells) × rows × columns."""
        count, _, rows, columns = images.shape
        corners, cells = len(_MIRRORS), self.bias.shape[-1] // _GATES
        turned = torch.stack([images.flip(mirror) for mirror in _MIRRORS])
        diagonals = _skew(turned).permute(4, 0, 1, 3, 2).flatten(2, 3)  # diagonal, corner, image and row, input
        on_the_image = _skew(images.new_ones(rows, columns)).T[:, :, None]
        output = state = images.new_zeros(corners, count, rows, cells)
        outputs = []
        for inputs, real in zip(diagonals @ self.from_input + self.bias, on_the_image, strict=True):
            neighbours = torch.cat([_from_above(output), output], -1).flatten(1, 2)
            gates = torch.baddbmm(inputs, neighbours, self.from_neighbours).view(corners, count, rows, _GATES, cells)
            admit, keep_above, keep_left, show = gates[..., :4, :].sigmoid().unbind(-2)
            state = admit * gates[..., 4, :].tanh() + keep_above * _from_above(state) + keep_left * state
            state = state.clamp(-STATE_LIMIT, STATE_LIMIT) * real
            outputs.append(output := show * state.tanh())
        swept = _unskew(torch.stack(outputs, -1).transpose(2, 3), columns)
        return torch.cat([sweep.flip(mirror) for sweep, mirror in zip(swept, _MIRRORS, strict=True)], 1)


def _from_above(diagonal: Tensor) -> Tensor:
    return functional.pad(diagonal, (0, 0, 1, -1))


def _skew(grid: Tensor) -> Tensor:
    """Move row r by r places to the right, which turns diagonals into columns."""
    rows, columns = grid.shape[-2:]
    return functional.pad(grid, (0, rows)).flatten(-2)[..., :-rows].unflatten(-1, (rows, rows + columns - 1))


def _unskew(grid: Tensor, columns: int) -> Tensor:
    rows = grid.shape[-2]
    return functional.pad(grid.flatten(-2), (0, rows)).unflatten(-1, (rows, rows + columns))[..., :columns]


def paper_layers(dropout: float) -> tuple[list[nn.Module], int]:
    """All but the output layer, and the width that they end with. Subsampling stacks a window's values."""
    layers: list[nn.Module] = [nn.PixelUnshuffle(3), MDLSTM(9, 8)]
    for window, inputs, neurons, cells in ((2, 4 * 8, 64, 44), (3, 4 * 44, 172, 80)):
        subsample_and_feed_forward = nn.Conv2d(inputs, neurons, window, window, bias=False)
        layers += [subsample_and_feed_forward, nn.Tanh(), MDLSTM(neurons, cells), nn.Dropout(dropout)]
    return layers, 4 * 80
