"""MDCC's alignment: where on the output grid a known text lies, by loopy belief propagation on a CRF.

The CRF has a variable for each line of the text in each column of the grid. Its state is a row, and a position in
the line: a character, or the gap before, between or after characters. Every cell that no variable chooses is a gap.
- A state's own potential is the network's odds for its class against a gap in that cell, times a weak prior on its row.
- From one column to the next, a line keeps its position or reads on, and may move by a row at a price.
- Within a column, each line lies at least `ROWS_APART` rows below the line before it.
The lines and the columns make loops. An iteration passes messages along all lines, then up and down all columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from training.engine.handwriting.texts import GAP, ROWS_APART

_BAND = 12  # in a long paragraph, a line is sought within a band as high as this many, so memory grows with the lines
ROW_STEP = 0.1  # the potential of moving by a row, where staying has 1
_NEVER = -1e9  # in place of log 0, which would give NaN in differences
_LEAST = 1e-12  # no row is ruled out by more than this in one step, which keeps products within float32


@dataclass(frozen=True)
class Alignment:
    probabilities: Tensor  # images × rows × columns × classes
    iterations: int
    converged: bool


@torch.no_grad()
def align(
    scores: Tensor, texts: Sequence[Sequence[Sequence[int]]], *, iterations: int, tolerance: float, placement: float
) -> Alignment:
    """`scores` are a network's, and `texts` hold each image's lines as classes. Each must fit: see `cells_needed`."""
    field = _Field(scores.float(), texts, placement)
    from_columns = torch.zeros_like(field.prior)
    before, change, done = None, 1.0, 0
    while done < iterations and change > tolerance:
        beliefs = field.along_lines(from_columns)
        aligned, done = field.as_cells(beliefs), done + 1
        if len(field.owners) == len(texts):  # single lines have no loops, so that was exact
            change = 0.0
        elif before is not None:
            change = float((aligned - before).abs().max())
        from_columns, before = field.along_columns(beliefs, from_columns), aligned
    return Alignment(aligned, done, change <= tolerance)


class _Field:
    """All the lines of a batch side by side. Tensors are columns × lines × positions × rows."""

    def __init__(self, scores: Tensor, texts: Sequence[Sequence[Sequence[int]]], placement: float) -> None:
        self.shape, device = scores.shape, scores.device
        _, rows, columns, classes = scores.shape
        lines = [line for text in texts for line in text]
        self.owners = torch.tensor([image for image, text in enumerate(texts) for _ in text], device=device)
        spelling = torch.full((len(lines), 2 * max(map(len, lines)) + 1), GAP)
        for index, line in enumerate(lines):
            spelling[index, 1 : 2 * len(line) : 2] = torch.tensor(line, dtype=torch.long)
        self.classes = spelling.to(device)
        self.last = torch.tensor([2 * len(line) for line in lines], device=device)

        count, place = torch.tensor([(len(text), k) for text in texts for k in range(len(text))], device=device).T
        self.follows = place > 0  # whether the line before it belongs to the same image
        band = min(math.ceil(_BAND * rows / min(map(len, texts))), rows)
        first = ((place + 0.5) * rows / count - band / 2).round().long().clamp(0, rows - band)
        self.rows = first[:, None] + torch.arange(band, device=device)  # of the grid, for each line

        odds = (scores - scores[..., GAP, None]).permute(2, 0, 3, 1)
        self.places = (self.owners[:, None, None] * classes + self.classes[..., None]) * rows + self.rows[:, None]
        self.odds = odds.flatten(1).index_select(1, self.places.flatten()).view(columns, *self.places.shape)
        # How far each row lies from where the line would be, if the image's lines shared its height evenly.
        astray = (self.rows + 0.5) * count[:, None] / rows - place[:, None] - 0.5
        self.prior = (-placement * astray**2 * (count[:, None] > 1)).expand(columns, -1, -1)

    def along_lines(self, from_columns: Tensor) -> Tensor:
        """Each variable's belief, by forward-backward on each line."""
        logarithms = self.odds + (self.prior + from_columns)[:, :, None]
        peaks = logarithms.amax(3)
        own = logarithms.sub_(peaks[..., None]).clamp_min_(math.log(_LEAST)).exp_()
        positions, last = torch.arange(self.classes.shape[1], device=own.device), self.last[:, None]
        differs = self.classes != self.classes.roll(2, 1)  # a gap may be skipped between different characters only
        starts, ends = (positions <= 1) & (positions <= last), (positions <= last) & (positions >= last - 1)
        # Backward is forward on the mirror image, so one loop does both.
        shapes, sizes = _forward(
            torch.cat([own, own.flip(0, 2)], 1),
            torch.cat([peaks, peaks.flip(0, 2)], 1),
            _allowed(torch.cat([starts, ends.flip(1)])),
            _allowed(torch.cat([differs, differs.roll(-2, 1).flip(1)])),
        )
        (forward, backward), (before, after) = shapes.chunk(2, 1), sizes.chunk(2, 1)
        of_rows = (forward * backward.flip(0, 2)).mul_(own)
        totals = of_rows.sum(3)
        of_positions = (before + after.flip(0, 2) + peaks + totals.log()).softmax(2)
        return of_rows.div_(totals[..., None]).clamp_min_(_LEAST).mul_(of_positions.clamp_min(_LEAST)[..., None])

    def along_columns(self, beliefs: Tensor, from_columns: Tensor) -> Tensor:
        """What the other lines of its column tell each variable about its row."""
        rows, within = self.rows.expand_as(from_columns), (beliefs.sum(2).log() - from_columns).softmax(2)
        from_line = within.new_zeros(*within.shape[:2], self.shape[1]).scatter_(2, rows, within)
        from_above, from_below = torch.ones_like(from_line), torch.ones_like(from_line)
        pairs = [(line - 1, line) for line, follows in enumerate(self.follows.tolist()) if follows]
        for upper, lower in pairs:
            from_above[:, lower] = _room_after(from_line[:, upper] * from_above[:, upper])
        for upper, lower in reversed(pairs):
            from_below[:, upper] = _room_after((from_line[:, lower] * from_below[:, lower]).flip(1)).flip(1)
        return (from_above.log() + from_below.log()).gather(2, rows)

    def as_cells(self, beliefs: Tensor) -> Tensor:
        images, rows, columns, classes = self.shape
        cells = beliefs.new_zeros(columns, images * classes * rows).index_add_(
            1, self.places.flatten(), beliefs.flatten(1)
        )
        cells = cells.view(columns, images, classes, rows).permute(1, 3, 0, 2)
        cells[..., GAP] = 0
        taken = cells.sum(3, keepdim=True)
        cells /= taken.clamp_min(1)  # before convergence, two lines may claim one cell
        cells[..., GAP] = (1 - taken[..., 0]).clamp_min(0)
        return cells


def _allowed(where: Tensor) -> Tensor:
    return torch.where(where, 0.0, _NEVER)


def _forward(own: Tensor, peaks: Tensor, starts: Tensor, skips: Tensor) -> tuple[Tensor, Tensor]:
    """The message that reaches each column from its left.

    Positions differ by far more than a float can hold, and rows do not. So each position has a size, which is a
    logarithm, and a shape over the rows, which is not. That is several times quicker than logarithms throughout.
    """
    _, lines, positions, rows = own.shape
    shapes, sizes = torch.ones_like(own), torch.empty_like(peaks)
    sizes[0] = starts
    apart = (torch.arange(rows, device=own.device)[:, None] - torch.arange(rows, device=own.device)).abs()
    moves = torch.where(apart <= 1, ROW_STEP**apart, _LEAST)
    sent, sent_size = own.new_ones(lines, positions + 2, rows), own.new_full((lines, positions + 2), _NEVER)
    # Views of what each position hears from: the one before last, the last, and itself.
    heard, heard_sizes = sent.unfold(1, positions, 1).transpose(2, 3).unbind(1), sent_size.unfold(1, positions, 1)
    ways = functional.pad(skips[:, None], (0, 0, 0, 2))
    for column in range(len(own) - 1):
        product = shapes[column] * own[column]
        total = product.sum(2)
        torch.div(product, total[..., None], out=heard[2]).clamp_min_(_LEAST)
        sent_size[:, 2:] = total.log_().add_(sizes[column]).add_(peaks[column])
        offers = heard_sizes + ways
        largest = torch.amax(offers, 1, out=sizes[column + 1])
        weights = offers.sub_(largest[:, None]).clamp_min_(math.log(_LEAST)).exp_()[..., None].unbind(1)
        read_on = (heard[0] * weights[0]).addcmul_(heard[1], weights[1]).addcmul_(heard[2], weights[2])
        torch.matmul(read_on, moves, out=shapes[column + 1])
    return shapes, sizes


def _room_after(weights: Tensor) -> Tensor:
    """For each row, the share of the weight that lies far enough before it."""
    weights = weights.clamp_min(_LEAST)
    shares = weights.cumsum(1) / weights.sum(1, keepdim=True)
    return functional.pad(shares, (ROWS_APART, -ROWS_APART)).clamp_min(_LEAST)
