from dataclasses import dataclass, field

from annotation.geometry import Box, Region


@dataclass(frozen=True, slots=True)
class GlyphRecord:
    sign: str
    region: Region | None  # None: the whole image
    shape: str = "polygon"
    block: Box | None = None
    reading_order: int | None = None
    quality: int | None = None
    parts: Region | None = None


@dataclass(slots=True)
class PageRecord:
    file: str  # a name in the source
    split: str = ""
    size: tuple[int, int] | None = None  # of the image that the coordinates were measured on, where stated
    glyphs: list[GlyphRecord] = field(default_factory=list)


@dataclass
class Collection:
    format: str
    pages: list[PageRecord] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what could not be read, and why
    notes: list[str] = field(default_factory=list)  # what was read, and how, where that is not obvious
