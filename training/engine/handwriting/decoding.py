"""Reading text from a grid of character probabilities. Free of torch."""

from dataclasses import dataclass

import numpy as np

from training.engine.handwriting.texts import GAP

_FAINTEST = 0.15  # the least probability of holding a character, for a cell to count
_STALE = 30  # columns since its last cell, after which a line has probably ended
_MEMORY = 8  # a line's row follows about this many of its last cells
_FEWEST_CELLS, _STRAY = 0.6, 4  # a line needs the first, and close to a longer line the second


@dataclass(eq=False)
class _Track:
    row: float
    column: int  # of its last cell
    cells: dict[tuple[int, int], float]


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
    return _from_the_top([line for line in lines if line.text])


def _from_the_top(lines: list[Line]) -> list[Line]:
    """By height, once the slope that they share is taken out."""
    across = [line.columns - line.columns.mean() for line in lines]
    slope = sum(x @ line.rows for x, line in zip(across, lines, strict=True)) / max(sum(x @ x for x in across), 1)
    return sorted(lines, key=lambda line: (line.rows - slope * line.columns).mean())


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
    """The cells of each line. Going from left to right, a written cell joins the nearest line or begins a new one."""
    tracks: list[_Track] = []
    for column, row in np.argwhere(written.T > _FAINTEST).tolist():
        near = [track for track in tracks if abs(track.row - row) <= max(rows_a_line / 2, 1)]
        if not near:
            tracks += (near := [_Track(row, column, {})])
        # On a sloping page, a long line reaches the row where a shorter one ended.
        track = min(
            near, key=lambda each: abs(each.row - row) + min((column - each.column) / _STALE, 1) * rows_a_line / 2
        )
        track.cells[row, column], track.column = (weight := float(written[row, column])), column
        track.row += (row - track.row) * weight / min(sum(track.cells.values()), _MEMORY)
    bands = []
    for track in tracks:
        if sum(track.cells.values()) >= _FEWEST_CELLS and not _is_stray(track, tracks, rows_a_line):
            bands.append(np.zeros(written.shape, bool))
            bands[-1][tuple(zip(*track.cells, strict=True))] = True
    return bands


def _is_stray(track: _Track, tracks: list[_Track], rows_a_line: float) -> bool:
    """A few marks close to a longer line, as its ascenders and descenders can cause."""
    if (weight := sum(track.cells.values())) >= _STRAY:
        return False
    longer = [cell for other in tracks if sum(other.cells.values()) > 3 * weight for cell in other.cells]
    if not longer:
        return False
    rows, columns = abs(np.array(longer) - np.mean(list(track.cells), axis=0)).T
    return bool(rows[columns.argmin()] < 0.7 * rows_a_line or ((rows < 0.7 * rows_a_line) & (columns < 10)).any())
