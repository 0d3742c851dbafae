"""Finding out what is wrong with an installation, as seen from this host."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from django.db import DatabaseError

State = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    state: State
    text: str
    advice: str = ""


Check = Callable[[], Iterator[Finding]]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, advice: str) -> Finding:
    return Finding("warning", text, advice)


def problem(text: str, advice: str) -> Finding:
    return Finding("problem", text, advice)


def worst(findings: list[Finding]) -> State:
    order: list[State] = ["ok", "warning", "problem"]
    return max((finding.state for finding in findings), key=order.index, default="ok")


def examine(checks: Mapping[str, Check]) -> dict[str, list[Finding]]:
    """A part that cannot be judged without the database says so, and the others are still looked at."""
    found: dict[str, list[Finding]] = {}
    for part, check in checks.items():
        found[part] = []
        try:
            found[part].extend(check())
        except DatabaseError:
            found[part].append(warning("This cannot be checked in full without the database.", "See to that first."))
    return found
