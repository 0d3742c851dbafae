"""The papers' stopping rule: watch the validation loss, and keep the most accurate epoch."""

import copy
import math

from torch import nn


class EarlyStopping:
    def __init__(self, network: nn.Module, patience: int) -> None:
        self._network = network
        self._patience = patience
        self._lowest_loss = math.inf
        self._epochs_without_gain = 0
        self._best = (-math.inf, -math.inf)
        self.best_weights = network.state_dict()

    def record(self, loss: float, accuracy: float) -> None:
        self._epochs_without_gain = 0 if loss < self._lowest_loss else self._epochs_without_gain + 1
        self._lowest_loss = min(loss, self._lowest_loss)
        # A small validation side gives many ties in accuracy; the loss breaks them.
        if (accuracy, -loss) > self._best:
            self._best = (accuracy, -loss)
            self.best_weights = copy.deepcopy(self._network.state_dict())

    @property
    def out_of_patience(self) -> bool:
        return self._epochs_without_gain >= self._patience

    def restore_best(self) -> None:
        self._network.load_state_dict(self.best_weights)
