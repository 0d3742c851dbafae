"""Ink that the truth does not account for. A network can learn to be silent over a word; the ink stays where it is."""

from collections.abc import Sequence

import numpy as np

from training.engine.handwriting.decoding import Line

_CORE = 0.2  # of a line's height, above and below its middle, so that tall letters and flourishes count little
_SHORTEST_WORD, _UNUSUAL = 3, 1.7


def unread_ink(ink: np.ndarray, lines: Sequence[Line], cell: tuple[int, int], line_height: int) -> float:
    """The most ink between two neighbouring characters of the alignment, or beyond a line's end, in characters."""
    between: list[float] = []
    beyond: list[float] = []
    for line in lines:
        letters = np.array([character != " " for character in line.text])
        x, y = (line.columns[letters] + 0.5) * cell[1], (line.rows[letters] + 0.5) * cell[0]
        so_far = _along_the_line(ink, x, y, line_height).cumsum()
        marks = np.interp(x, np.arange(len(so_far)), so_far)
        between += np.diff(marks).tolist()
        beyond += [marks[0], so_far[-1] - marks[-1]]
    return float(max(between + beyond) / max(np.median(between), 1)) if len(between) >= 3 else 0.0


def _along_the_line(ink: np.ndarray, x: np.ndarray, y: np.ndarray, line_height: int) -> np.ndarray:
    """Each column's ink in the line's core. A network may mark its characters somewhat above or below that."""
    rows, columns = np.ogrid[: ink.shape[0], : ink.shape[1]]
    below = rows - np.polyval(np.polyfit(x, y, int(len(x) > 10)), columns)
    shifts = np.linspace(-0.5, 0.5, 9) * line_height
    return max(((ink * (abs(below - shift) <= _CORE * line_height)).sum(0) for shift in shifts), key=np.sum)


def a_words_worth(amounts: Sequence[float]) -> float:
    """Well above what nine samples in ten have, as a hand with large capitals leaves more between its characters."""
    return max(_SHORTEST_WORD, _UNUSUAL * float(np.quantile(amounts, 0.9, method="lower")))
