"""What a network is trained to lower: CTC on lines, and cross-entropy against the alignment on paragraphs."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from training.engine.handwriting.texts import GAP


def ctc_loss(scores: Tensor, lines: Sequence[Sequence[int]]) -> Tensor:
    """CTC over the columns of any network's grid. A column says a character if one cell does and all others are gaps.

    So a network that has learnt on lines already says where its characters are, and can go on with MDCC.
    """
    cells = scores.float().log_softmax(3)
    all_gaps = cells[..., GAP].sum(1)
    odds = (cells - cells[..., GAP, None])[..., 1:].logsumexp(1)
    columns = functional.pad(odds, (1, 0))
    targets = torch.tensor([each for line in lines for each in line], device=scores.device)
    lengths = torch.full([len(lines)], scores.shape[2]), torch.tensor([len(line) for line in lines])
    reading = functional.ctc_loss(columns.log_softmax(2).transpose(0, 1), targets, *lengths, reduction="sum")
    crowding = -(all_gaps + columns.logsumexp(2)).sum()  # for columns with a character in two cells
    return (reading + crowding) / len(targets)


def mdcc_loss(scores: Tensor, aligned: Tensor, characters: int) -> Tensor:
    return -(aligned * scores.float().log_softmax(3)).sum() / characters


def ctc_alignment(scores: Tensor, line: Sequence[int]) -> Tensor:
    """Where CTC's forward-backward puts a line's characters. The loss's gradient is the prediction less just that."""
    scores = scores.detach().requires_grad_()
    with torch.enable_grad():
        (gradient,) = torch.autograd.grad(ctc_loss(scores[None], [line]) * len(line), scores)
    return (scores.detach().softmax(2) - gradient).clamp(0, 1)
