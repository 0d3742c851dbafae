"""Which weights Adam or SGD moves, which Muon, and how fast."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphlab.errors import Refusal
from training.engine.checkpoints import Tensors
from training.engine.handwriting.recipes import TextRecipe
from training.engine.muon import Muon
from training.engine.recipes import Recipe

_WARM_UP = 0.2  # share of the training
_PLATEAU_EPOCHS, _PLATEAU_FACTOR = 10, 0.2


def rate_share(schedule: str, done: float, validation_losses: Sequence[float]) -> float:
    """The share of the full learning rate that is due when the share `done` of the training has passed."""
    if schedule == "one-cycle":
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
    if schedule == "cosine":
        return (1 + math.cos(math.pi * done)) / 2
    share, lowest, idle = 1.0, math.inf, 0
    for loss in validation_losses if schedule == "plateau" else []:
        lowest, idle = min(loss, lowest), 0 if loss < lowest else idle + 1
        if idle == _PLATEAU_EPOCHS:
            share, idle = share * _PLATEAU_FACTOR, 0
    return share


def finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise Refusal("Training diverged: its loss is no longer a number. Try again with a lower learning rate.")
    return loss


class Optimiser:
    def __init__(self, network: nn.Module, recipe: Recipe | TextRecipe) -> None:
        self._network = network
        self._recipe = recipe
        # A convolution of the image itself has too few inputs for all its filters to be orthogonal.
        filters = [
            layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d) and layer.in_channels > 3
        ]
        by_muon = [weight for weight in filters if weight.requires_grad and recipe.muon_rate]
        others = [w for w in network.parameters() if w.requires_grad and all(w is not other for other in by_muon)]
        self._muon = Muon(by_muon)
        self._plain: torch.optim.Optimizer
        if recipe.optimiser == "sgd":
            self._plain = torch.optim.SGD(others, momentum=0.9, weight_decay=recipe.weight_decay)
        else:
            self._plain = torch.optim.AdamW(others, weight_decay=recipe.weight_decay, fused=True)

    def step(self, loss: Tensor, share: float) -> None:
        """One gradient step, at a share of the full rates."""
        self._network.zero_grad()
        loss.backward()
        self._plain.param_groups[0]["lr"] = share * self._recipe.learning_rate
        self._plain.step()
        self._muon.step(share * self._recipe.muon_rate)

    def state(self) -> Tensors:
        by_weight = self._plain.state_dict()["state"]
        plain = {f"{index}.{name}": value for index, state in by_weight.items() for name, value in state.items()}
        return plain | self._muon.state()

    def restore(self, saved: Tensors) -> None:
        for name, value in self._muon.state().items():
            value.copy_(saved.pop(name))
        weights = self._plain.param_groups[0]["params"]
        by_weight: dict[int, Tensors] = {}
        for key, value in saved.items():
            index, name = key.split(".")
            # The fused step reads its state in the weight's own memory layout, which a file does not keep.
            laid_out = torch.empty_like(weights[int(index)]).copy_(value) if value.ndim else value
            by_weight.setdefault(int(index), {})[name] = laid_out
        self._plain.load_state_dict(self._plain.state_dict() | {"state": by_weight})
