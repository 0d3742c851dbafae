"""Questions A to I of Schall et al. (2018, section 5), and the answers that the evidence suggests. Plain Python.

The paper leaves every answer to the eye. The thresholds are ours.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from training.engine.handwriting.texts import character_error_rate
from visual.handwriting.differences import edits, share_misread

YES_NO = {"yes": "Yes", "no": "No"}
GOOD, BAD = 0.1, 0.25  # character error rates
FEWEST_CELLS, MOST_CELLS, FEWEST_ROWS = 1.5, 10, 2.5  # for a character, and for a line
RARE = 20  # occurrences in training
_FEWEST_STEPS, _LEARNT = 400, 0.02


@dataclass(frozen=True)
class Question:
    text: str
    options: dict[str, str]


QUESTIONS = {
    "A": Question("Is the error rate on validation samples good enough?", YES_NO),
    "B": Question("Is it still improving?", YES_NO),
    "C": Question("Is it much lower on training samples?", YES_NO),
    "D": Question("Are all training samples read badly?", YES_NO),
    "E": Question("Does the same network work on single lines, with CTC?", YES_NO),
    "F": Question("Are all of its characters read badly?", YES_NO),
    "G": Question(
        "Is the output grid too coarse or too fine?", {"coarse": "Too coarse", "fine": "Too fine", "no": "Neither"}
    ),
    "H": Question("Does the alignment settle on the right text?", YES_NO),
    "I": Question(
        "Which characters are affected?", {"frequent": "Frequent ones", "rare": "Rare ones", "none": "Hardly any"}
    ),
}
OF_THE_RUN, OF_A_SAMPLE = "ABCDE", "FGHI"


@dataclass(frozen=True)
class Proposal:
    answer: str  # empty where the evidence is not there
    evidence: str


def _yes(holds: bool, evidence: str) -> Proposal:
    return Proposal("yes" if holds else "no", evidence)


def about_the_run(
    epochs: Sequence[Mapping[str, Any]],
    learnt: float,
    held_out: float | None,
    training: Sequence[float],
    on_lines: float | None,
) -> dict[str, Proposal]:
    """`epochs` are those of the run's last phase. The others are error rates: on the training and the validation side,
    of each training sample, and what the same network reached on training lines with CTC, if that has been tried.
    """
    bad, unknown = (
        sum(cer > BAD for cer in training),
        Proposal("", "The dataset has no validation samples of this kind."),
    )
    return {
        "A": unknown
        if held_out is None
        else _yes(
            held_out <= GOOD, f"It is {held_out:.1%}. Up to {GOOD:.0%}, correcting is usually quicker than typing."
        ),
        "B": _improving(epochs),
        "C": unknown
        if held_out is None
        else _yes(
            learnt < held_out / 2 and held_out - learnt > 0.05,
            f"It is {learnt:.1%} on training samples, and {held_out:.1%} on validation samples.",
        ),
        "D": _yes(bad >= 0.75 * len(training), f"{bad:,} of {len(training):,} have more than {BAD:.0%} wrong."),
        "E": Proposal("", "That has not been tried.")
        if on_lines is None
        else _yes(on_lines <= BAD, f"On its training lines, it gets {on_lines:.1%} wrong."),
    }


def _improving(epochs: Sequence[Mapping[str, Any]]) -> Proposal:
    """The last quarter against the quarter before. A falling learning rate flattens the very end of any curve."""
    if len(epochs) < 4:
        return Proposal("yes", f"It has had only {len(epochs)} of the dozens of epochs that a recogniser needs.")
    # A recogniser first reads nothing at all for a while, however well it will in the end.
    if (steps := sum(epoch["steps"] for epoch in epochs)) < _FEWEST_STEPS and epochs[-1]["train_cer"] > BAD:
        return Proposal("yes", f"It has taken only {steps} of the thousands of steps that a recogniser needs.")
    span = len(epochs) // 4

    def change(measure: str) -> tuple[float, float]:
        values = [epoch["train_cer"] if epoch[measure] is None else epoch[measure] for epoch in epochs]
        return mean(values[-2 * span : -span]), mean(values[-span:])

    (before, after), (earlier_loss, loss), (_, learnt) = change("validation_cer"), change("loss"), change("train_cer")
    evidence = f"Over the last {2 * span} epochs it went from {before:.1%} to {after:.1%}"
    evidence += f", and the loss from {earlier_loss:.2f} to {loss:.2f}."
    if epochs[-1]["train_cer"] <= _LEARNT:
        return Proposal("no", f"{evidence} But it has little left to learn from its training samples.")
    unlearnt = learnt > after / 2 and learnt > GOOD and loss < 0.97 * earlier_loss
    return _yes(unlearnt or before - after > max(0.15 * before, 0.01), evidence)


def about_a_sample(truth: str, read: str, facts: Mapping[str, Any], counts: Mapping[str, int]) -> dict[str, Proposal]:
    """`counts` say how often each character occurs in training."""
    misread = share_misread(truth, read)
    return {
        "F": _yes(
            misread > BAD and not facts["word_at_fault"], f"{misread:.0%} of its characters are misread or missed."
        ),
        "G": _grid(truth, facts),
        "H": _alignment(truth, facts),
        "I": Proposal(
            "frequent", "It is well read, but a whole word seems to be in the image only, or in the text only."
        )
        if facts["word_at_fault"]
        else _affected(truth, read, counts),
    }


def _grid(truth: str, facts: Mapping[str, Any]) -> Proposal:
    cells, rows, has_lines = facts["cells_a_character"], facts["rows_a_line"], "\n" in truth
    evidence = f"A character gets {cells:.1f} cells across" + (f", and a line {rows:.1f} rows." if has_lines else ".")
    coarse = not facts["fits"] or cells < FEWEST_CELLS or (has_lines and rows < FEWEST_ROWS)
    return Proposal("coarse" if coarse else "fine" if cells > MOST_CELLS and len(truth) > 10 else "no", evidence)


def _alignment(truth: str, facts: Mapping[str, Any]) -> Proposal:
    if not facts["fits"]:
        return Proposal("no", "The text is too long for the output grid, so there is no alignment.")
    if not facts["converged"]:
        return Proposal(
            "no", f"Belief propagation had not converged when it stopped, at iteration {facts['iterations']}."
        )
    wrong = character_error_rate([facts["aligned_text"]], [truth])
    return _yes(wrong <= BAD, f"Read back as text, the alignment has {wrong:.0%} wrong.")


def _affected(truth: str, read: str, counts: Mapping[str, int]) -> Proposal:
    wrong = "".join(edit.truth or edit.read for edit in edits(truth, read) if edit.kind != "equal").replace("\n", "")
    rare = sum(counts.get(character, 0) < RARE for character in wrong)
    evidence = f"Of {len(wrong)} errors, {rare} are in characters that training has fewer than {RARE} times."
    return Proposal("rare" if rare and rare >= len(wrong) / 2 else "frequent" if len(wrong) >= 3 else "none", evidence)
