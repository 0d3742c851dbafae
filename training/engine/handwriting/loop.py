"""Training: from passages and a recipe to a recogniser."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from training.engine.checkpoints import Checkpoint
from training.engine.handwriting.alignment import align
from training.engine.handwriting.decoding import as_text
from training.engine.handwriting.distortion import distort, padded
from training.engine.handwriting.losses import ctc_loss, mdcc_loss
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import cells_needed, character_error_rate, encode, word_error_rate
from training.engine.optimiser import Optimiser, finite, rate_share

_LINES_WATCHED = {"train": 40, "validation": 300}  # the most that each epoch's error rates are measured on


@dataclass(frozen=True)
class Passage:
    """A line or a paragraph as the network sees it, and its text."""

    ink: np.ndarray
    text: str

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1


@dataclass(frozen=True)
class Phase:
    loss: str
    epochs: int
    training: Sequence[Passage]
    validation: Sequence[Passage]


@dataclass(frozen=True)
class TextEpoch:
    number: int  # from 1, through all phases
    trained_with: str
    steps: int
    loss: float
    train_cer: float
    train_wer: float
    validation_cer: float | None
    validation_wer: float | None
    converged: float | None  # the share of the steps whose belief propagation did


def train(
    recogniser: Recogniser,
    phases: Sequence[Phase],
    *,
    seed: int,
    progress: Callable[[float], None],
    resume: Checkpoint | None = None,
) -> Iterator[tuple[TextEpoch, Checkpoint]]:
    """Trains the recogniser in place, an epoch for each item. On the CPU, resuming does not change the result.

    `progress` gets the share done at every step, and may raise to stop.
    """
    recipe = recogniser.recipe
    optimiser, done = Optimiser(recogniser.network, recipe), 0
    if resume:
        recogniser.network.load_state_dict(resume.tensors["weights"])
        done = resume.facts["epoch"]
        if _same_optimiser(resume, recogniser):
            optimiser.restore(dict(resume.tensors["optimiser"]))
    plan = [(phase, epoch) for phase in phases for epoch in range(phase.epochs)]
    for number, (phase, epoch) in enumerate(plan[done:], done + 1):
        random = np.random.default_rng([seed, number])
        torch.manual_seed(int(random.integers(2**63)))
        recogniser.network.train()
        batches, losses, converged = _batches(phase.training, recipe.batch_size, random), [], []
        for step, batch in enumerate(batches):
            progress((number - 1 + step / len(batches)) / len(plan))
            loss, settled = _loss(recogniser, batch, phase.loss, random)
            optimiser.step(loss, rate_share(recipe.schedule, (epoch + (step + 0.5) / len(batches)) / phase.epochs, []))
            losses.append(loss.detach())
            converged.append(settled)
        mean_loss = finite(float(torch.stack(losses).mean()))
        cer, wer = _error_rates(recogniser, phase.training, phase.loss, _LINES_WATCHED["train"])
        validated = _error_rates(recogniser, phase.validation, phase.loss, _LINES_WATCHED["validation"])
        other_cer, other_wer = validated if phase.validation else (None, None)
        share = float(np.mean(converged)) if phase.loss == "mdcc" else None
        tensors = {"weights": recogniser.network.state_dict(), "optimiser": optimiser.state()}
        yield (
            TextEpoch(number, phase.loss, len(batches), mean_loss, cer, wer, other_cer, other_wer, share),
            Checkpoint(tensors, recogniser.description() | {"epoch": number}),
        )


def _same_optimiser(saved: Checkpoint, recogniser: Recogniser) -> bool:
    before, now = saved.facts["recipe"], recogniser.recipe
    return before["optimiser"] == now.optimiser and bool(before["muon_rate"]) == bool(now.muon_rate)


def _batches(passages: Sequence[Passage], lines: int, random: np.random.Generator) -> list[list[Passage]]:
    """Passages of about one size go together, so that little is padding."""
    sizes = np.array([passage.ink.shape[1] * passage.lines for passage in passages])
    batches: list[list[Passage]] = [[]]
    for index in np.argsort(sizes * random.uniform(0.8, 1.25, len(sizes))):
        if batches[-1] and sum(each.lines for each in batches[-1]) + passages[index].lines > lines:
            batches.append([])
        batches[-1].append(passages[index])
    return [batches[index] for index in random.permutation(len(batches))]


def _loss(
    recogniser: Recogniser, batch: list[Passage], loss: str, random: np.random.Generator
) -> tuple[torch.Tensor, bool]:
    recipe, (height, width) = recogniser.recipe, recogniser.recipe.cell
    images = [distort(passage.ink, recipe.line_height, recipe.distortion, random) for passage in batch]
    # Distortion may have squeezed a text below the room that it needs. Padding gives that back.
    rows, columns = np.max([*map(recogniser.grid_of, images), *(cells_needed(each.text) for each in batch)], axis=0)
    scores = recogniser.forward(padded(images, rows * height, math.ceil((columns + 1) / 16) * 16 * width, random))
    texts = [encode(passage.text, recogniser.alphabet) for passage in batch]
    if loss == "ctc":
        return ctc_loss(scores, [line for (line,) in texts]), True
    aligned = align(scores, texts, iterations=recipe.iterations, tolerance=recipe.tolerance, placement=recipe.placement)
    return mdcc_loss(scores, aligned.probabilities, sum(len(each.text) for each in batch)), aligned.converged


def _error_rates(recogniser: Recogniser, passages: Sequence[Passage], loss: str, lines: int) -> tuple[float, float]:
    """On the same passages in every epoch, and undistorted."""
    watched = passages[:: math.ceil(sum(each.lines for each in passages) / lines) or 1]
    read = [as_text(recogniser.read(each.ink, one_line=loss == "ctc")) for each in watched]
    truths = [each.text for each in watched]
    return character_error_rate(read, truths), word_error_rate(read, truths)
