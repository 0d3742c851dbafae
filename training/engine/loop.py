"""Training: from samples and a recipe to a classifier."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch

from glyphlab.errors import Refusal
from training.engine.calibration import fit_temperature, log_softmax
from training.engine.checkpoints import Checkpoint
from training.engine.classifier import Classifier
from training.engine.early_stopping import EarlyStopping
from training.engine.learner import Learner
from training.engine.optimiser import finite, rate_share
from training.engine.plan import Plan, plan_training
from training.engine.recipes import Recipe
from training.engine.samples import TRAIN, VALIDATION, Samples
from training.engine.starting import give_vocabulary, resampled, starting_classifier

_SECONDS_BETWEEN_REPORTS = 1.0
_SHARE_FOR_VECTORS = 0.7  # of the time, where they are all that is learnt from
_MOST_SHARE_FOR_CHECKPOINTS = 0.05  # so very short epochs are not all saved
# A refit keeps some validation glyphs back until this share of it is left, to calibrate the nearly finished model on.
_LAST_OF_REFIT, _SHARE_KEPT_BACK, _MOST_KEPT_BACK = 0.2, 0.35, 400


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    train_loss: float
    train_accuracy: float
    validation_loss: float | None
    validation_accuracy: float | None


Report = Callable[[float, Epoch | None], None]


def train(
    samples: Samples,
    recipe: Recipe,
    *,
    seed: int,
    device: str,
    progress: Report,
    earlier: Classifier | None = None,
    keep: Callable[[Checkpoint], None] | None = None,
    resume: Checkpoint | None = None,
) -> Classifier:
    """Never reads the test side. On the CPU, the same seed gives the same classifier, resumed or not.

    `progress` gets the share done about once a second, and with it the epoch when one ends. It may raise to cancel.
    `keep` gets checkpoints, any of which can be given as `resume`.
    """
    recipe.check()
    originals, validation = samples.side(TRAIN), samples.side(VALIDATION)
    if len(np.unique(originals.labels)) < 2:
        raise Refusal("A classifier needs training glyphs of at least two signs.")
    validation = validation.pick(np.random.default_rng(seed).permutation(len(validation.labels)))
    training, tick = resampled(originals, recipe, seed), _now_and_then(progress)
    torch.manual_seed(seed)
    plan = plan_training(recipe, len(training.labels))
    classifier = starting_classifier(training, recipe, plan, earlier, device)
    if recipe.model == "hoosc":
        give_vocabulary(classifier, originals, seed, lambda: tick(0))
    if recipe.head_epochs and not resume:
        _give_head_start(classifier, recipe, plan, training, tick)
    prepared = _SHARE_FOR_VECTORS if recipe.learns_from_vectors else 0.0
    learner = Learner(classifier, recipe, [training, validation], lambda done: tick(prepared * done))
    course = _Course(classifier, learner, recipe, plan, len(training.labels), len(validation.labels))
    if resume:
        course.restore(resume)

    next_checkpoint = 0.0
    while not course.finished:
        # Each epoch draws from its own seed, so a resumed run draws what an unbroken one would.
        torch.manual_seed(int(np.random.SeedSequence([seed, course.epochs_done]).generate_state(1)[0]))
        epoch = course.run_epoch(lambda done: tick(prepared + (1 - prepared) * done))
        progress(1.0 if course.finished else prepared + (1 - prepared) * epoch.number / plan.epochs, epoch)
        if keep and (began := time.monotonic()) >= next_checkpoint:
            keep(course.checkpoint())
            next_checkpoint = began + (time.monotonic() - began) / _MOST_SHARE_FOR_CHECKPOINTS
    course.conclude()
    return classifier


def _now_and_then(progress: Report) -> Callable[[float], None]:
    reported_at = time.monotonic()

    def tick(done: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at >= _SECONDS_BETWEEN_REPORTS:
            progress(done, None)
            reported_at = time.monotonic()

    return tick


def _give_head_start(
    classifier: Classifier, recipe: Recipe, plan: Plan, training: Samples, tick: Callable[[float], None]
) -> None:
    """So that the first gradients to reach the pretrained blocks do not come from a random top."""
    frozen = replace(recipe, strategy="frozen", optimiser="adam", learning_rate=1e-3)
    learner = Learner(classifier, frozen, [training], lambda done: tick(0))
    for _ in range(recipe.head_epochs):
        finite(learner.run_epoch(len(training.labels), plan.batch_size, lambda done: 1.0)[0])
        tick(0)


class _Course:
    """The epochs of one training: what each learns from, when to stop, and when to calibrate."""

    def __init__(
        self, classifier: Classifier, learner: Learner, recipe: Recipe, plan: Plan, training: int, validation: int
    ) -> None:
        self._classifier, self._learner, self._recipe, self._plan = classifier, learner, recipe, plan
        self._validation = range(training, training + validation)
        self._kept_back = self._validation[-min(math.ceil(_SHARE_KEPT_BACK * validation), _MOST_KEPT_BACK) :]
        self._validated_epochs = math.ceil(plan.epochs * (1 - recipe.refit))
        self._calibrating_epoch = math.ceil(plan.epochs * (1 - recipe.refit * _LAST_OF_REFIT))
        self._stopping = EarlyStopping(learner.module, recipe.patience) if recipe.patience and validation else None
        self._validations: list[tuple[float, float]] = []
        self.epochs_done = 0

    @property
    def finished(self) -> bool:
        return self.epochs_done >= self._plan.epochs or bool(self._stopping and self._stopping.out_of_patience)

    def run_epoch(self, tick: Callable[[float], None]) -> Epoch:
        number, losses = self.epochs_done + 1, [loss for loss, _ in self._validations]

        def rate(share_of_epoch: float) -> float:
            tick(done := (number - 1 + share_of_epoch) / self._plan.epochs)
            return rate_share(self._recipe.schedule, done, losses)

        validating = number <= self._validated_epochs
        count = self._validation.stop if number > self._calibrating_epoch else self._kept_back.start
        loss, accuracy = self._learner.run_epoch(
            self._validation.start if validating else count, self._plan.batch_size, rate
        )
        finite(loss)
        self.epochs_done = number
        if self._recipe.refit and number == self._calibrating_epoch:
            self._calibrate(self._kept_back)
        return Epoch(number, loss, accuracy, *(self._validate() if validating and self._validation else (None, None)))

    def _validate(self) -> tuple[float, float]:
        logits, labels = self._learner.logits(self._validation, glances=False)
        loss = finite(-float(log_softmax(logits)[np.arange(len(labels)), labels].mean()))
        self._validations.append((loss, float((logits.argmax(axis=1) == labels).mean())))
        if self._stopping:
            self._stopping.record(*self._validations[-1])
        return self._validations[-1]

    def _calibrate(self, rows: range) -> None:
        self._learner.remember(rows.start)
        if rows:
            logits, labels = self._learner.logits(rows, glances=True)
            finite(float(logits.sum()))
            self._classifier.temperature = fit_temperature(logits, labels)

    def conclude(self) -> None:
        if self._stopping:
            self._stopping.restore_best()
        if self._recipe.refit:
            self._learner.remember(self._validation.stop)
        else:
            self._calibrate(self._validation)
        self._classifier.network.requires_grad_(True)

    def checkpoint(self) -> Checkpoint:
        tensors = {"weights": self._learner.module.state_dict(), "optimiser": self._learner.optimiser.state()}
        if self._stopping:
            tensors["best"] = self._stopping.best_weights
        temperature = self._classifier.temperature
        return Checkpoint(
            tensors, {"epoch": self.epochs_done, "validations": self._validations, "temperature": temperature}
        )

    def restore(self, saved: Checkpoint) -> None:
        self._learner.module.load_state_dict(saved.tensors["weights"])
        self._learner.optimiser.restore(dict(saved.tensors["optimiser"]))
        self._classifier.temperature, self.epochs_done = saved.facts["temperature"], saved.facts["epoch"]
        self._validations = [(loss, accuracy) for loss, accuracy in saved.facts["validations"]]
        if self._stopping:
            for loss, accuracy in self._validations:
                self._stopping.record(loss, accuracy)
            self._stopping.best_weights = saved.tensors["best"]
