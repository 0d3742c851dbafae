"""Reading text from a grid of character probabilities. Free of torch."""

from dataclasses import dataclass

import numpy as np

from training.engine.handwriting.texts import GAP

_ROW_STEP_PRICE = 0.25  # in characters gained
_FEWEST_CHARACTERS = 0.6
_STRAY = 3  # a line of fewer characters that touches a longer one is taken for its ascenders or descenders


@dataclass(frozen=True)
class Line:
    text: str
    columns: np.ndarray  # of each character
    rows: np.ndarray
    certainties: np.ndarray


def as_text(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines)


def decode(probabilities: np.ndarray, alphabet: str, *, one_line: bool, rows_a_line: float) -> list[Line]:
    """`probabilities` are rows × columns × classes. Lines come from the top down, and none is empty."""
    odds = probabilities / probabilities[..., GAP, None].clip(1e-9)
    if one_line:
        lines = [_read(odds, np.ones(odds.shape[:2], bool), alphabet)]
    else:
        lines = [_read(odds, band, alphabet) for band in _bands(1 - probabilities[..., GAP], rows_a_line)]
    return sorted((line for line in lines if line.text), key=lambda line: line.rows.mean())


def _read(odds: np.ndarray, band: np.ndarray, alphabet: str) -> Line:
    """The likeliest class in each column of the band, without repeats and gaps."""
    within = odds * band[..., None]
    by_column = within.sum(0)
    by_column[:, GAP] = 1
    best = by_column.argmax(1)
    columns = np.flatnonzero((best != GAP) & (np.diff(best, prepend=GAP) != 0))
    text = "".join(alphabet[each - 1] for each in best[columns])
    # No space at either end, and none after another.
    kept = [i for i, each in enumerate(text.rstrip()) if each != " " or (i and text[i - 1] != " ")]
    columns = columns[kept]
    certainties = by_column[columns, best[columns]] / by_column[columns].sum(1)
    return Line("".join(text[i] for i in kept), columns, within[:, columns, best[columns]].argmax(0), certainties)


def _bands(written: np.ndarray, rows_a_line: float) -> list[np.ndarray]:
    """The cells of each line. The path across that meets most characters is one; take it away and look again."""
    left, rows, bands = written * (written > 0.1), np.arange(len(written))[:, None], []
    reach = max(int(rows_a_line / 3), 1) if rows_a_line >= 3 else 0
    taken = np.zeros(written.shape, bool)
    while len(bands) < len(written):
        path = _richest_path(np.where(taken, -_ROW_STEP_PRICE, left))
        band = (abs(rows - path) <= reach) & ~taken
        if left[band].sum() < _FEWEST_CHARACTERS:
            break
        distances = [np.average(abs(path - other), weights=(left * band).sum(0)) for other, _ in bands]
        if distances and min(distances) < 0.6 * rows_a_line and left[band].sum() < _STRAY:
            bands[int(np.argmin(distances))][1][band] = True
        else:
            bands.append((path, band))
        taken |= band
    return [band for _, band in bands]


def _richest_path(gains: np.ndarray) -> np.ndarray:
    """A row for each column, moving by at most one at a time (Viterbi)."""
    rows, columns = gains.shape
    totals = np.full((columns, rows + 2), -np.inf)
    totals[0, 1:-1] = gains[:, 0]
    for column in range(1, columns):
        before = totals[column - 1]
        moved = np.maximum(before[:-2], before[2:]) - _ROW_STEP_PRICE
        totals[column, 1:-1] = np.maximum(before[1:-1], moved) + gains[:, column]
    path, prices = np.empty(columns, int), np.array([_ROW_STEP_PRICE, 0, _ROW_STEP_PRICE])
    path[-1] = totals[-1].argmax() - 1
    for column in range(columns - 1, 0, -1):
        row = path[column]
        path[column - 1] = row - 1 + (totals[column - 1, row : row + 3] - prices).argmax()
    return path
