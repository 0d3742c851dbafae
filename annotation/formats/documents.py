"""Parsing JSON and XML within limits, and what the readers of both share."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from annotation.formats.records import UNLABELLED, Collection, GlyphRecord, Json, PageRecord, text
from annotation.formats.sources import Source
from annotation.formats.splits import side_of_annotations, side_of_file
from annotation.geometry import Region
from glyphlab.errors import Refusal
from glyphlab.tables import decode

MAX_XML_DEPTH = 100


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

    def page(self, references: list[Any], width: Any = None, height: Any = None, holds: int = 0) -> PageRecord:
        """Adds the page that the file means. `holds` is the number of shapes that are lost if there is none."""
        side = side_of_annotations(self.name)
        try:
            file = self.source.find_image([text(reference) for reference in references], self.name, side)
        except Refusal:
            self.leave_out("on images that were not found", holds)
            raise
        size = round(float(width or 0)), round(float(height or 0))
        self.collection.pages.append(PageRecord(file, side or side_of_file(file), size if min(size) > 0 else None))
        return self.collection.pages[-1]

    def leave_out(self, what: str, count: int = 1) -> None:
        if count:
            self.collection.left_out[self.name, text(what)[:200]] += count

    def leave_out_fields(self, fields: Json) -> None:
        for key, value in fields.items():
            if value and value != "false":
                self.leave_out(f"values of “{key}”, which Glyphlab has no field for")


def labelled(label: Any, region: Region, shape: str = "polygon") -> GlyphRecord:
    """A shape that nobody named is kept under one sign, as an uncertain reading."""
    code = text(label)
    return GlyphRecord(code or UNLABELLED, region, shape, uncertain=not code)
