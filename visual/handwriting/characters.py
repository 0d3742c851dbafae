"""How a prediction and an alignment differ, character by character (equations 3 to 5). Plain arrays in and out."""

from typing import Any

import numpy as np

from training.engine.handwriting.texts import GAP

ORDERS = {
    "difference": ("Difference", "where prediction and alignment disagree most"),
    "ghosting": ("Ghosting", "seen by the network where the text has none"),
    "missing": ("Missing", "in the text, but not seen by the network"),
}
EPSILON = 0.05  # below this, a character is taken to be absent from a cell
_FAINTEST, _MOST_CELLS = 0.01, 200  # of a heatmap
_NEGLIGIBLE = 0.005

Cells = list[list[float]]  # row, column, probability


def compare(predicted: np.ndarray, aligned: np.ndarray, alphabet: str) -> list[dict[str, Any]]:
    """Both are rows × columns × classes. A character that neither of them has is left out."""
    measures = {
        "difference": -(aligned * np.log(predicted.clip(1e-12))).sum((0, 1)),
        "ghosting": (predicted * (aligned < EPSILON)).sum((0, 1)),
        "missing": (aligned * (predicted < EPSILON)).sum((0, 1)),
    }
    return [
        {"character": character, "predicted": heat(predicted[..., index]), "aligned": heat(aligned[..., index])}
        | {name: round(float(values[index]), 3) for name, values in measures.items()}
        for index, character in enumerate(alphabet, start=1)
        if max(values[index] for values in measures.values()) > _NEGLIGIBLE or aligned[..., index].sum() > 0.5
    ]


def heat(probabilities: np.ndarray) -> Cells:
    """The cells that stand at least a standard deviation above the mean."""
    rows, columns = np.nonzero(probabilities >= max(probabilities.mean() + probabilities.std(), _FAINTEST))
    hottest = np.argsort(-probabilities[rows, columns], kind="stable")[:_MOST_CELLS]
    return [[int(rows[i]), int(columns[i]), round(float(probabilities[rows[i], columns[i]]), 2)] for i in hottest]


def letters(probabilities: np.ndarray, alphabet: str) -> list[tuple[int, int, str]]:
    """Row, column and character of each cell that more likely holds a character than none, without repeats."""
    best = np.where(probabilities[..., GAP] < 0.6, probabilities[..., 1:].argmax(2) + 1, GAP)
    rows, columns = np.nonzero((best != GAP) & (np.diff(best, prepend=GAP) != 0))
    return [(int(row), int(column), alphabet[best[row, column] - 1]) for row, column in zip(rows, columns, strict=True)]
