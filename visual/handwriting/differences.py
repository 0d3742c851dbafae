"""A transcription against its truth: the edits between them, and whether a whole word is at fault."""

from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Levenshtein

_SHORTEST_WORD = 3  # characters, with a space
WELL_READ = 0.12  # the most CER that may be left without the word


@dataclass(frozen=True)
class Edit:
    kind: Literal["equal", "replace", "insert", "delete"]
    truth: str
    read: str


def edits(truth: str, read: str) -> list[Edit]:
    return [
        Edit(op.tag, truth[op.src_start : op.src_end], read[op.dest_start : op.dest_end])  # type: ignore[arg-type]
        for op in Levenshtein.opcodes(truth, read)
    ]


def share_misread(truth: str, read: str) -> float:
    """Of the truth's characters. Unlike CER, it does not grow with what was read in addition."""
    return sum(len(edit.truth) for edit in edits(truth, read) if edit.kind != "equal") / len(truth)


def mended(truth: str, read: str) -> str:
    """The truth with whole words added or taken out, where that explains nearly all errors. Otherwise nothing."""
    truths, reads = truth.split("\n"), read.split("\n")
    if len(truths) != len(reads):
        return ""
    result = "\n".join(map(_mended_line, truths, reads))
    return result if result != truth and Levenshtein.distance(result, read) <= WELL_READ * len(result) else ""


def _mended_line(truth: str, read: str) -> str:
    words, seen = truth.split(" "), read.split(" ")
    if abs(len(truth) - len(read)) < _SHORTEST_WORD or not (more := len(seen) - len(words)):
        return truth
    if more > 0:
        candidates = [words[:at] + seen[at : at + more] + words[at:] for at in range(len(words) + 1)]
    else:
        candidates = [words[:at] + words[at - more :] for at in range(len(seen) + 1)]
    best = min(map(" ".join, candidates), key=lambda candidate: Levenshtein.distance(candidate, read))
    return best if Levenshtein.distance(best, read) <= Levenshtein.distance(truth, read) - _SHORTEST_WORD else truth
