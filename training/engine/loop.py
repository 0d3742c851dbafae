"""Training: from samples and a recipe to a classifier."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glyphlab.errors import Refusal
from training.engine.augmentation import augment
from training.engine.classifier import Classifier
from training.engine.devices import mixed_precision
from training.engine.early_stopping import EarlyStopping
from training.engine.framing import Framing
from training.engine.inputs import standardise
from training.engine.optimiser import Optimiser
from training.engine.plan import Plan, plan_training
from training.engine.recipes import Recipe
from training.engine.samples import TRAIN, VALIDATION, Samples

_SECONDS_BETWEEN_REPORTS = 1.0


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    train_loss: float
    train_accuracy: float
    validation_loss: float | None
    validation_accuracy: float | None


def train(
    samples: Samples, recipe: Recipe, *, seed: int, device: str, progress: Callable[[float, Epoch | None], None]
) -> Classifier:
    """Never reads the test side. On the CPU, the same seed gives the same classifier.

    `progress` gets the share done about once a second, and with it the epoch when one ends. It may raise to cancel.
    """
    training, validation = samples.side(TRAIN), samples.side(VALIDATION)
    if len(np.unique(training.labels)) < 2:
        raise Refusal("A classifier needs training glyphs of at least two signs.")
    if recipe.patience and recipe.refit:
        raise Refusal("A recipe cannot both stop early on the validation glyphs and learn from them.")
    torch.manual_seed(seed)
    plan = plan_training(recipe, len(training.labels))
    framing = Framing(plan.size, recipe.margin, recipe.stretch)
    classifier = Classifier(recipe.model, framing, samples.signs, glance_zoom=recipe.glance_zoom, device=device)
    learner = _Learner(classifier, recipe, plan, progress)
    learner.add(training)
    stopping = EarlyStopping(classifier.network, recipe.patience) if recipe.patience and validation.crops else None
    validated_epochs = math.ceil(plan.epochs * (1 - recipe.refit))

    for number in range(1, plan.epochs + 1):
        if number == validated_epochs + 1:
            learner.add(validation)
        train_loss, train_accuracy = learner.run_epoch(number)
        validation_loss = validation_accuracy = None
        if validation.crops and number <= validated_epochs:
            validation_loss, validation_accuracy = _validate(classifier, validation)
            if stopping:
                stopping.record(validation_loss, validation_accuracy)
        stop = stopping is not None and stopping.out_of_patience
        epoch = Epoch(number, train_loss, train_accuracy, validation_loss, validation_accuracy)
        progress(1.0 if stop else number / plan.epochs, epoch)
        if stop:
            break
    if stopping:
        stopping.restore_best()
    return classifier


class _Learner:
    """Holds all that it learns from as one tensor on the device, and takes gradient steps over it."""

    def __init__(
        self, classifier: Classifier, recipe: Recipe, plan: Plan, progress: Callable[[float, None], None]
    ) -> None:
        self._framing = classifier.framing
        self._network = classifier.network
        self._device = classifier.device
        self._recipe = recipe
        self._plan = plan
        self._progress = progress
        self._reported_at = time.monotonic()
        self._optimiser = Optimiser(self._network, recipe)
        self._squares = torch.empty(0, plan.size, plan.size, 3, dtype=torch.uint8, device=self._device)
        self._labels = torch.empty(0, dtype=torch.int64, device=self._device)

    def add(self, samples: Samples) -> None:
        squares = torch.from_numpy(self._framing.squares(samples.crops)).to(self._device)
        self._squares = torch.cat([self._squares, squares])
        self._labels = torch.cat([self._labels, torch.tensor(samples.labels, dtype=torch.int64, device=self._device)])

    def run_epoch(self, number: int) -> tuple[float, float]:
        """The epoch's mean loss and accuracy."""
        count = len(self._labels)
        # Batches of nearly equal size, because batch norm fails on a leftover of one.
        batches = torch.randperm(count, device=self._device).tensor_split(max(1, count // self._plan.batch_size))
        # Summed on the device: reading a number back inside a step would stall a GPU.
        totals = torch.zeros(2, device=self._device)
        self._network.train()
        for index, batch in enumerate(batches):
            done = (number - 1 + (index + 0.5) / len(batches)) / self._plan.epochs
            totals += self._step(batch, done)
            if time.monotonic() - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
                self._progress(done, None)
                self._reported_at = time.monotonic()
        self._network.eval()
        loss, accuracy = (totals / count).tolist()
        return _finite(loss), accuracy

    def _step(self, batch: Tensor, done: float) -> Tensor:
        """The batch's summed loss, and how many of it were right."""
        images, labels = augment(standardise(self._squares[batch]), self._recipe), self._labels[batch]
        with mixed_precision(self._device):
            logits = self._network(images)
        loss = functional.cross_entropy(logits.float(), labels, label_smoothing=self._recipe.label_smoothing)
        self._optimiser.step(loss, done)
        return torch.stack([loss.detach() * len(batch), (logits.argmax(dim=1) == labels).sum().float()])


def _validate(classifier: Classifier, validation: Samples) -> tuple[float, float]:
    probabilities = classifier.probabilities(validation.crops)
    of_true_sign = probabilities[np.arange(len(probabilities)), validation.labels]
    loss = -np.log(of_true_sign.clip(np.finfo(np.float32).tiny)).mean()
    return _finite(float(loss)), float((probabilities.argmax(axis=1) == validation.labels).mean())


def _finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise Refusal("Training diverged: its loss is no longer a number. Try again with a lower learning rate.")
    return loss
