"""What the drawing hands back: images, and the truth about what is on them."""

from dataclasses import dataclass

from PIL.Image import Image
from shapely import Polygon


@dataclass(frozen=True)
class DrawnVariant:
    image: Image
    part: Polygon  # the diagnostic part, in this image's pixels


@dataclass(frozen=True)
class DrawnSign:
    code: str
    name: str
    part_description: str
    variants: list[DrawnVariant]


@dataclass(frozen=True)
class DrawnGlyph:
    sign: str  # a DrawnSign's code
    variant: int  # an index into that sign's variants
    outline: Polygon  # in the page's pixels, as the glyph was before any damage
    part: Polygon
    damage: int  # 1 (intact) to 5 (mostly lost)


@dataclass(frozen=True)
class DrawnBlock:
    box: tuple[int, int, int, int]  # left, top, right, bottom
    glyphs: list[DrawnGlyph]  # in reading order


@dataclass(frozen=True)
class DrawnPage:
    image: Image
    blocks: list[DrawnBlock]


@dataclass(frozen=True)
class Codex:
    signs: list[DrawnSign]
    pages: list[DrawnPage]
