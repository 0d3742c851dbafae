"""The neutral record that every reader fills and every writer takes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

import shapely

from annotation.geometry import Box, Region
from glyphlab.errors import Refusal

Json = dict[str, Any]
UNLABELLED = "unlabelled"
# What reading a file that is not shaped as its format says comes to.
MALFORMED = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError, shapely.errors.ShapelyError)


def text(value: Any) -> str:
    """As it is stored: normalised once, and without what a database cannot hold."""
    words = "" if value is None else str(value).replace("\0", "").replace("\r\n", "\n")
    if not words.isascii():
        words = normalize("NFC", words.encode(errors="replace").decode())
    return words.strip()


def many(value: Any) -> list[Any]:
    """What a file may give as a list, as one thing or not at all."""
    return value if isinstance(value, list) else [] if value in (None, "", {}) else [value]


def one_line(value: Any) -> str:
    return " ".join(filter(None, map(str.strip, text(value).splitlines())))


@dataclass(slots=True)
class GlyphRecord:
    sign: str
    region: Region | None  # None: the whole image
    shape: str = "polygon"  # or box or ink, or empty for a glyph that is only transcribed
    block: Box | None = None
    reading_order: int | None = None
    quality: int | None = None
    parts: Region | None = None
    catalog: str = ""  # empty for the one that is imported into
    phonetic: str = ""
    uncertain: bool = False
    alternative: str = ""
    infix: bool = False
    source: str = ""  # import, crowd, simulated or researcher
    maker: str = ""
    certainty: float | None = None
    number: int = 0  # in an export, the last part of its permanent link


@dataclass(slots=True)
class LineRecord:
    name: str
    region: Region
    text: str = ""
    baseline: shapely.LineString | None = None


@dataclass(slots=True)
class TextRecord:
    name: str
    region: Region
    kind: str = ""
    text: str = ""
    lines: list[LineRecord] = field(default_factory=list)


class Mention(NamedTuple):
    """Where an annotation file names an image, and how it spells it."""

    document: str
    reference: str


@dataclass(slots=True)
class PageRecord:
    file: str  # a name in the source, or in an export the image's name there
    split: str = ""
    size: tuple[int, int] | None = None  # of the image that the coordinates were measured on, where stated
    glyphs: list[GlyphRecord] = field(default_factory=list)
    blocks: dict[Box, str] = field(default_factory=dict)  # with their positions
    texts: list[TextRecord] = field(default_factory=list)
    citation: dict[str, str] = field(default_factory=dict)  # some of CITATION
    ink: str = ""  # the name of a mask of all its ink
    canvas: Json | None = None
    addresses: tuple[str, ...] = ()  # where to fetch the image, best first, if it is not in the source
    elastic: bool = False  # coordinates are shares of each side, so any proportions fit
    stored: str = ""  # in an export, the image's name in the file store
    mention: Mention | None = None


CITATION = {"shelfmark": 500, "folio": 200, "rights": 5000, "credit": 5000}  # with their greatest lengths


@dataclass(frozen=True, slots=True)
class SignRecord:
    code: str
    catalog: str = ""
    name: str = ""
    diagnostic_parts: str = ""


@dataclass
class Collection:
    format: str
    pages: list[PageRecord] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what could not be read, and why
    notes: list[str] = field(default_factory=list)  # what was read, and how, where that is not obvious
    signs: list[SignRecord] = field(default_factory=list)  # to keep even without glyphs
    synthetic: bool = False
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # by file, and what it is

    def fault(self, place: str, error: Exception) -> None:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        self.problems.append(text(f"{place}: {cause}."))

    @contextmanager
    def attempt(self, place: str) -> Iterator[None]:
        """A fault in here is named in the report, and reading goes on after it."""
        try:
            yield
        except (Refusal, *MALFORMED) as error:
            self.fault(place, error)
        except MemoryError:
            self.fault(place, Refusal("it takes more memory to read than there is. Split it into smaller files"))
