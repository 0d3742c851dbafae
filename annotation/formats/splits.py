"""The side of a train/test split that a name stands for."""

import re
from collections.abc import Iterable

_SIDES = {"train": r"train(ing)?", "validation": r"val(id|idation)?", "test": r"test(ing)?"}
_PATTERN = re.compile(
    r"(?:{})(?:[ _-]?(?:set|data|dataset|images|imgs))?[_-]?\d*".format(
        "|".join(f"(?P<{side}>{words})" for side, words in _SIDES.items())
    ),
    re.I,
)


def side_named(word: str) -> str:
    match = _PATTERN.fullmatch(word)
    return str(match.lastgroup) if match else ""


def side_of(folders: Iterable[str]) -> str:
    """The innermost folder that names one decides."""
    return next((side for folder in reversed(list(folders)) if (side := side_named(folder))), "")


def side_of_file(name: str) -> str:
    return side_of(name.split("/")[:-1])


def side_of_annotations(name: str) -> str:
    """A file such as `instances_train2017.json` names its own side."""
    sides = {side_named(word) for word in re.split(r"[\W_]+", name.rpartition("/")[2])} - {""}
    return sides.pop() if len(sides) == 1 else side_of_file(name)
