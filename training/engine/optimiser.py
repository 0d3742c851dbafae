"""Which weights Adam moves, and which Muon."""

import torch
from torch import Tensor, nn

from training.engine.muon import Muon
from training.engine.recipes import Recipe

_WARM_UP = 0.2  # share of the training


class Optimiser:
    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self._network = network
        self._recipe = recipe
        convolutions = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d)]
        # The first convolution has too few inputs for all its filters to be orthogonal.
        by_muon = convolutions[1:] if recipe.muon_rate else []
        by_adam = [weight for weight in network.parameters() if all(weight is not other for other in by_muon)]
        self._muon = Muon(by_muon)
        self._adam = torch.optim.AdamW(by_adam, weight_decay=recipe.weight_decay, fused=True)

    def step(self, loss: Tensor, done: float) -> None:
        """One gradient step, at the rate due when the share `done` of the training has passed."""
        share = 1.0 if self._recipe.schedule == "constant" else min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self._network.zero_grad()
        loss.backward()
        self._adam.param_groups[0]["lr"] = share * self._recipe.learning_rate
        self._adam.step()
        self._muon.step(share * self._recipe.muon_rate)
