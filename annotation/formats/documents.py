"""Parsing JSON and XML within limits, and what the readers of both share."""

import io
import json
import math
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from annotation.formats.records import UNLABELLED, Collection, GlyphRecord, Json, Mention, PageRecord, text
from annotation.formats.shapes import union
from annotation.formats.sources import Source, clean, stem
from annotation.formats.splits import side_of_annotations, side_of_file
from annotation.geometry import Region, overlap
from glyphlab.errors import Refusal
from glyphlab.tables import decode

MAX_XML_DEPTH = 100
ENCLOSED = 0.9  # the share of an outline that lies in a box which was drawn round it


def parse_json(data: bytes | str, each_object: Callable[[Json], Json] | None = None) -> Any:
    try:
        return json.loads(data if isinstance(data, str) else decode("it", data), object_hook=each_object)
    except RecursionError:
        raise Refusal("it is nested too deeply: the limit is about 900 levels") from None
    except ValueError as error:
        raise Refusal(f"it is not valid JSON ({error})") from error


def parse_xml(data: bytes) -> Element:
    """With namespaces dropped, since each version of PAGE and ALTO has its own."""
    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(data.lstrip(b" \r\n")), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_XML_DEPTH:
                raise Refusal(f"it is nested more than {MAX_XML_DEPTH} levels deep, which is the limit")
            if event == "end":
                element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException:
        raise Refusal("it declares XML entities, which are never expanded") from None
    except (ParseError, ValueError, LookupError) as error:
        raise Refusal(f"it is not valid XML ({error})") from error
    return element


@dataclass(frozen=True)
class Document:
    """One annotation file, as its reader sees it."""

    name: str
    content: Any
    source: Source
    collection: Collection

    def page(
        self, references: list[Any], width: Any = None, height: Any = None, holds: int = 0, embedded: Any = None
    ) -> PageRecord:
        """Adds the page that the file means. `holds` is the number of shapes that are lost if there is none.

        `embedded` is the image itself in Base64, which serves where it did not come along.
        """
        side, names = side_of_annotations(self.name), [name for name in map(text, references) if name]
        size = round(_number(width) or 0), round(_number(height) or 0)
        try:
            file = self.source.find_image(names, self.name, side)
        except Refusal:
            if not embedded:
                self.leave_out("on images that were not found", holds)
                raise
            file = self._unpack(embedded, stem(clean(names[0])) if names else "")
        page = PageRecord(file, side or side_of_file(file), size if min(size) > 0 else None)
        page.mention = Mention(self.name, clean(names[0]) if names else "")
        self.collection.pages.append(page)
        return page

    def _unpack(self, embedded: str, name: str) -> str:
        """A further file of the source, named after this one."""
        file = self.name.rpartition(".")[0] + ("" if name == stem(self.name) else f", {name}")
        while file in self.source.files:
            file += f" ({len(self.source.files)})"
        self.source.files[file] = partial(b64decode, embedded.rpartition(",")[2])  # it may be a data: address
        return file

    def own_name_first(self, *references: Any) -> list[str]:
        """For a file that its tool saves under its image's name. Renaming both leaves the name inside it stale."""
        names = [*map(text, references), self.name]
        return sorted(names, key=lambda name: stem(clean(name)).casefold() != stem(self.name).casefold())

    def certainty(self, score: Any) -> float | None:
        if (value := _number(score)) is not None and not 0 <= value <= 1:
            self.leave_out("values of confidence that are not between 0 and 1")
            return None
        return value

    def joined(self, label: Any, pieces: list[tuple[Region, str]]) -> GlyphRecord:
        """One glyph from a group of regions, each with its kind of shape. A box round the others would swallow them."""
        if 0 < len(outlines := [region for region, shape in pieces if shape != "box"]) < len(pieces):
            drawn = union(outlines)
            kept = [piece for piece in pieces if piece[1] != "box" or overlap(piece[0], drawn).recall < ENCLOSED]
            self.leave_out("boxes that only enclose the outline that they are grouped with", len(pieces) - len(kept))
            pieces = kept
        return labelled(label, union(region for region, _ in pieces), pieces[0][1] if len(pieces) == 1 else "polygon")

    def leave_out(self, what: str, count: int = 1) -> None:
        if count:
            self.collection.left_out[self.name, text(what)[:200]] += count

    def leave_out_fields(self, fields: Json) -> None:
        for key, value in fields.items():
            if value and value not in ("false", "False"):
                self.leave_out(f"values of “{key}”, which Glyphlab has no field for")


def _number(value: Any) -> float | None:
    """Tools write an unknown size or score as null, NaN, nothing or a word."""
    if value is not None:
        with suppress(TypeError, ValueError):
            return number if math.isfinite(number := float(value)) else None
    return None


def labelled(label: Any, region: Region, shape: str = "polygon") -> GlyphRecord:
    """A shape that nobody named is kept under one sign, as an uncertain reading."""
    code = text(label)
    return GlyphRecord(code or UNLABELLED, region, shape, uncertain=not code)
