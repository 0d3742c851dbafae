"""Gradient steps over a stored set of images or of feature vectors."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from training.engine.augmentation import augment, mix, retouch
from training.engine.classifier import Classifier
from training.engine.devices import mixed_precision
from training.engine.inputs import standardise
from training.engine.networks.tops import Centring
from training.engine.optimiser import Optimiser
from training.engine.recall import Recall, glyphs_to_remember
from training.engine.recipes import Recipe
from training.engine.samples import Samples
from training.engine.sampling import class_weights
from training.engine.stores import Store

_VECTORS_FOR_STATISTICS = 1000


class Learner:
    """Holds the training samples, and after them the validation samples. An epoch learns from the first so many."""

    def __init__(
        self, classifier: Classifier, recipe: Recipe, parts: Sequence[Samples], progress: Callable[[float], None]
    ) -> None:
        self._classifier, self._recipe, device = classifier, recipe, classifier.device
        self._on_vectors = recipe.learns_from_vectors
        labels = np.concatenate([part.labels for part in parts])
        read = classifier.feature_batches if self._on_vectors else classifier.framed
        self._store = Store(len(labels), (chunk for part in parts for chunk in read(part.crops)), device, progress)
        self._labels = torch.tensor(labels, dtype=torch.int64, device=device)
        self._sign_weights = None
        if recipe.sampling == "weights":
            self._sign_weights = torch.from_numpy(class_weights(parts[0].labels, len(classifier.signs))).to(device)

        self.module: nn.Module = classifier.network.top if self._on_vectors else classifier.network
        self._members = 1 if self._on_vectors else recipe.architecture.members
        self._fixed = classifier.network.fixed_blocks(recipe.strategy)
        classifier.network.requires_grad_(True)
        for block in self._fixed:
            block.requires_grad_(False)
        for layer in self.module.modules():
            if isinstance(layer, Centring):
                layer.fit(self._store[torch.randperm(len(parts[0].labels))[:_VECTORS_FOR_STATISTICS]])
        self.optimiser = Optimiser(self.module, recipe)

    def run_epoch(self, count: int, batch_size: int, rate: Callable[[float], float]) -> tuple[float, float]:
        """The mean loss and accuracy. `rate` is told the share of the epoch done, and gives that of the full rate."""
        device = self._classifier.device
        # Each member of a committee has an order of its own. Batches are of nearly equal size, because batch norm
        # fails on a leftover of one.
        orders = torch.stack([torch.randperm(count, device=device) for _ in range(self._members)])
        batches = orders.tensor_split(max(1, count // batch_size), dim=1)
        # Summed on the device: reading a number back inside a step would stall a GPU.
        totals = torch.zeros(2, device=device)
        self.module.train()
        for block in self._fixed:
            block.eval()  # or its batch norm would go on learning
        for index, batch in enumerate(batches):
            totals += self._step(batch.flatten(), count, rate((index + 0.5) / len(batches)))
        if self._on_vectors:
            # A small set takes too few steps for batch norm's running averages to forget where they began.
            update_bn([self._store[orders[0, :_VECTORS_FOR_STATISTICS]]], self.module)
        self.module.eval()
        loss, accuracy = (totals / orders.numel()).tolist()
        return loss, accuracy

    def _step(self, batch: Tensor, count: int, share: float) -> Tensor:
        """The batch's summed loss, and how many of it were right."""
        inputs, labels, recipe = self._store[batch], self._labels[batch], self._recipe
        targets = labels
        if not self._on_vectors:
            images = augment(standardise(retouch(inputs, recipe), self._classifier.statistics), recipe)
            inputs, targets = mix(images, labels, len(self._classifier.signs), recipe)
        with mixed_precision(self._classifier.device):
            logits = self.module(inputs).float()
        if recipe.top == "svm":
            loss = self._svm_loss(logits, labels, count)
        else:
            losses = functional.cross_entropy(logits, targets, reduction="none", label_smoothing=recipe.label_smoothing)
            loss = self._weighted_mean(losses, labels)
        self.optimiser.step(loss, share)
        return torch.stack([loss.detach() * len(batch), (logits.argmax(dim=1) == labels).sum().float()])

    def _svm_loss(self, scores: Tensor, labels: Tensor, count: int) -> Tensor:
        """liblinear's objective with C = 1, a sample: one sign against the rest, squared hinge, L2 penalty."""
        sides = 2 * functional.one_hot(labels, scores.shape[1]) - 1
        penalty = self.module.get_parameter("1.weight").square().sum() / (2 * count)
        return self._weighted_mean((1 - sides * scores).relu().square().sum(dim=1), labels) + penalty

    def _weighted_mean(self, losses: Tensor, labels: Tensor) -> Tensor:
        return (losses if self._sign_weights is None else losses * self._sign_weights[labels]).mean()

    def remember(self, count: int) -> None:
        """Give the classifier its recall of the first so many samples, if the recipe wants that."""
        if not self._recipe.recall:
            return
        classifier, vectors = self._classifier, []
        chosen, places = glyphs_to_remember(self._labels[:count].cpu().numpy(), len(classifier.signs))
        for batch in torch.from_numpy(chosen).split(classifier.batch_size):
            with torch.no_grad(), mixed_precision(classifier.device):
                vectors.append(classifier.network.body(standardise(self._store[batch], classifier.statistics)))
        classifier.recall = Recall.of(torch.cat(vectors).float(), places, self._recipe.recall)

    def logits(self, rows: range, *, glances: bool) -> tuple[np.ndarray, np.ndarray]:
        """For stored samples, with their labels. With `glances`, just as a prediction would get them."""
        classifier, found = self._classifier, []
        for batch in torch.arange(rows.start, rows.stop).split(1024 if self._on_vectors else classifier.batch_size):
            inputs = self._store[batch] if self._on_vectors else standardise(self._store[batch], classifier.statistics)
            if glances and not self._on_vectors:
                found.append(classifier.logits(inputs))
                continue
            with torch.no_grad(), mixed_precision(classifier.device):
                found.append(self.module(inputs))
        return torch.cat(found).float().cpu().numpy(), self._labels[rows.start : rows.stop].cpu().numpy()
