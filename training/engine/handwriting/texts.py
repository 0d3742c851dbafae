"""Texts as the recogniser counts them: their alphabet, the room they need, and their errors."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

GAP = 0  # the class of a cell that holds no character; the alphabet's follow from 1
ROWS_APART = 2  # so that a row of gaps separates two lines


def tidy(text: str) -> str:
    """One space between words and no empty line, as ink shows no more than that."""
    return "\n".join(line for line in (" ".join(line.split()) for line in text.splitlines()) if line)


def alphabet_of(texts: Iterable[str]) -> str:
    return "".join(sorted({character for text in texts for character in text} - {"\n"}))


def encode(text: str, alphabet: str) -> list[list[int]]:
    """Each line's classes. A character outside the alphabet has none."""
    return [[alphabet.index(each) + 1 for each in line if each in alphabet] for line in text.split("\n")]


def cells_needed(text: str) -> tuple[int, int]:
    """The rows and columns of the smallest grid that holds the text. Equal neighbours need a gap between them."""
    lines = text.split("\n")
    columns = max(len(line) + sum(a == b for a, b in pairwise(line)) for line in lines)
    return ROWS_APART * (len(lines) - 1) + 1, columns


def runs_right_to_left(texts: Iterable[str]) -> bool:
    kinds = [unicodedata.bidirectional(character) for text in texts for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def character_error_rate(transcriptions: Sequence[str], truths: Sequence[str]) -> float:
    return _error_rate(transcriptions, truths)


def word_error_rate(transcriptions: Sequence[str], truths: Sequence[str]) -> float:
    return _error_rate([text.split() for text in transcriptions], [text.split() for text in truths])


def _error_rate(transcriptions: Sequence[Sequence[str]], truths: Sequence[Sequence[str]]) -> float:
    """All edits over all the truths' length. It can exceed 1."""
    edits = sum(Levenshtein.distance(read, truth) for read, truth in zip(transcriptions, truths, strict=True))
    return edits / max(sum(map(len, truths)), 1)
