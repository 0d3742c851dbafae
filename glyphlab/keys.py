"""The numbers of rows, as forms, addresses and commands give them."""

from collections.abc import Iterable

_MOST_DIGITS = 17  # more might not fit the database's integers


def key_of(text: str | None) -> int:
    """0, which no row has, for anything that is no such number."""
    return int(text) if text and text.isdecimal() and len(text) <= _MOST_DIGITS else 0


def keys_in(texts: Iterable[str]) -> list[int]:
    return list(filter(None, map(key_of, texts)))
