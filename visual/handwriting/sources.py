"""The paper's sixteen sources of error, the tree from answers to them, and the recipe that each calls for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from training.engine.handwriting.recipes import CELL_SIDES, TextRecipe

Answers = Mapping[str, str]


@dataclass(frozen=True)
class Source:
    title: str
    advice: str
    remedy: Callable[[TextRecipe], TextRecipe] | None = None
    trains_on: bool = False  # whether the remedy keeps the run's weights


def _cells(recipe: TextRecipe, factor: float) -> TextRecipe:
    """Back to the usual proportions, and at least by the factor. MDLSTM's cells are fixed."""
    if recipe.network == "mdlstm":
        return recipe
    pick = min if factor < 1 else max
    width, height = (
        pick(recipe.cell_width * factor, recipe.line_height / 8),
        pick(recipe.cell_height, recipe.line_height / 4),
    )
    width, height = (min(CELL_SIDES, key=lambda side: abs(side - wish)) for wish in (width, height))
    return replace(recipe, cell_width=width, cell_height=height)


def _resolution(recipe: TextRecipe, factor: float) -> TextRecipe:
    return replace(recipe, line_height=min(max(round(recipe.line_height * factor), 12), 128))


SOURCES = {
    "1a": Source("Too few samples", "Transcribe more lines, and freeze a new dataset."),
    "1b": Source("Too few samples of rare characters", "Transcribe lines that have them, and freeze a new dataset."),
    "1c": Source(
        "A fault in all the transcriptions",
        "Look for a rule that departs from the ink: expanded abbreviations, changed letter case, lines out of order.",
    ),
    "1d": Source("Some transcriptions are wrong", "Check these against their images. Then freeze a new dataset."),
    "2a": Source("The resolution is too low", "Show the network larger writing.", lambda r: _resolution(r, 1.5)),
    "2b": Source("The resolution is too high", "Show the network smaller writing.", lambda r: _resolution(r, 1 / 1.5)),
    "3a": Source(
        "The kind of network does not suit",
        "Try the convolutional network with its usual settings, which learns from the fewest samples.",
        lambda r: TextRecipe(loss=r.loss),
    ),
    "3b": Source(
        "The network is too small",
        "Give it more channels.",
        lambda r: r if r.network == "mdlstm" else replace(r, channels=min(r.channels * 2, 512)),
    ),
    "3c": Source("The subsampling is too large", "Give each character more cells.", lambda r: _cells(r, 0.5)),
    "3d": Source("The subsampling is too small", "Give each character fewer cells.", lambda r: _cells(r, 2)),
    "4a": Source(
        "Belief propagation has not converged",
        "Allow it more iterations.",
        lambda r: replace(r, iterations=min(max(3 * r.iterations, TextRecipe.iterations), 200)),
    ),
    "5a": Source(
        "Training is not finished",
        "Train on from these weights, for longer.",
        lambda r: replace(r, epochs=min(max(2 * (r.epochs or 0), 30), 5000)),
        trains_on=True,
    ),
    "5b": Source(
        "It has learnt its training samples by heart",
        "Train with more dropout and distortion.",
        lambda r: replace(r, dropout=min(r.dropout + 0.1, 0.5), distortion=min(max(r.distortion + 0.3, 1), 2)),
    ),
    "5c": Source(
        "The optimiser's settings are poor",
        "Try the usual ones, or if it had those, smaller steps.",
        lambda r: (
            usual
            if (usual := _usual_optimiser(r)) != r
            else replace(r, learning_rate=r.learning_rate / 3, muon_rate=r.muon_rate / 3)
        ),
    ),
    "6a": Source(
        "A mistake in the set-up", "Check that the dataset's images show the lines that their texts belong to."
    ),
    "6b": Source("A fault in Glyphlab", "If nothing else explains it, report it with the recipe and one bad sample."),
}


def _usual_optimiser(recipe: TextRecipe) -> TextRecipe:
    usual = {name: getattr(TextRecipe, name) for name in ("optimiser", "learning_rate", "muon_rate", "schedule")}
    return replace(recipe, **usual)


@dataclass(frozen=True)
class SampleAnswers:
    answers: Answers
    converged: bool
    word_at_fault: bool  # it is well read, but for a word that only the image or only the text has


def of_a_sample(sample: SampleAnswers) -> list[str]:
    """The leaves that questions F to I lead to."""
    answers = sample.answers
    if answers["F"] == "no":
        return {"frequent": ["1d"], "rare": ["1b", "3a", "5c"], "none": []}[answers["I"]]
    of_the_grid = {"coarse": ["3c", "2a"], "fine": ["3d", "2b"], "no": []}[answers["G"]]
    if answers["H"] == "yes" or of_the_grid:
        return of_the_grid
    return ["1c", "6a", "6b"] if sample.converged else ["4a"]


def likely_sources(run: Answers, samples: Sequence[SampleAnswers]) -> list[tuple[str, str]]:
    """Each with the answers that point to it, the likeliest first.

    The paper stops at its tree's first leaf. But a grid or an alignment that cannot work also makes a run look
    unfinished or overfitted, so those two are put first. And a wrong word is worth correcting in any run.
    """
    votes = Counter(source for sample in samples for source in of_a_sample(sample))
    tallied = [(source, f"F to I, in {count} of {len(samples)} samples") for source, count in votes.most_common()]
    found = []
    if run["A"] != "yes":
        most = len(samples) / 2
        if sum(sample.answers["G"] == "coarse" for sample in samples) > most:
            found += [("3c", "G"), ("2a", "G")]
        elif sum(sample.answers["H"] == "no" and not sample.converged for sample in samples) > most:
            found += [("4a", "H")]
        if run["B"] == "yes":
            found += [("5a", "B"), ("5c", "B")]
        elif run["C"] == "yes":
            found += [("5b", "C"), ("1a", "C")]
        elif run["D"] == "yes" and run["E"] == "no":
            found += [("3a", "D and E"), ("3b", "D and E"), ("1a", "D and E")]
        else:
            found += tallied or [("3b", "B and C"), ("5c", "B and C")]
    if any(sample.word_at_fault and "1d" in of_a_sample(sample) for sample in samples):
        found += [("1d", "F and I")]
    firsts: dict[str, str] = {}
    for source, because in found:
        firsts.setdefault(source, because)
    return list(firsts.items())


def asked(run: Answers) -> str:
    """The questions about the run that the tree passes through."""
    if run["A"] == "yes":
        return "A"
    return "AB" if run["B"] == "yes" else "ABC" if run["C"] == "yes" else "ABCD" + "E" * (run["D"] == "yes")
