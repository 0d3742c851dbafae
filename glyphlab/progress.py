"""How long work says where it stands."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

# Takes the fraction done and a few words on the present step. It raises to stop the work.
Progress = Callable[[float, str], None]


def silent(fraction: float, message: str) -> None:
    """For callers with nobody to tell."""


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction, message: progress(start + fraction * (end - start), message)


def tracked(things: Sequence[T], progress: Progress, message: str) -> Iterator[T]:
    for done, thing in enumerate(things):
        progress(done / len(things), message)
        yield thing
