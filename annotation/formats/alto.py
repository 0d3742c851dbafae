"""ALTO, versions 2 to 4: text blocks, lines with their text, and glyphs."""

from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from annotation.formats import shapes
from annotation.formats.details import with_details
from annotation.formats.documents import Document, labelled
from annotation.formats.page_xml import line_record, text_record
from annotation.formats.records import LineRecord, PageRecord, text
from annotation.geometry import Region
from glyphlab.errors import Refusal

NAME = "ALTO"


def recognises(content: Any) -> bool:
    return isinstance(content, Element) and content.tag.lower() == "alto"


def read(document: Document) -> None:
    root = document.content
    tags = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind("Tags/*")}
    unit = text(root.findtext("Description/MeasurementUnit")) or "pixel"
    for number, element in enumerate(root.iterfind("Layout/Page")):
        lines = len(element.findall(".//TextLine"))
        if number:
            document.leave_out("lines on further pages, as an ALTO file names one image", lines)
            continue
        references = [root.findtext("Description/sourceImageInformation/fileName"), document.name]
        page = document.page(references, element.get("WIDTH"), element.get("HEIGHT"), lines)
        if unit != "pixel" and not page.size:  # otherwise, fitting the stated size to the image converts the unit
            raise Refusal(f"it measures in {unit}, and does not state the page's size")
        _read_page(document, element, page, tags)


def _read_page(document: Document, element: Element, page: PageRecord, tags: dict[Any, Any]) -> None:
    spaced = element.find(".//SP") is not None  # otherwise each String is taken to be a word
    order = {ref.get("REF"): place for place, ref in enumerate(document.content.iterfind("ReadingOrder//ElementRef"))}
    for block in sorted(element.iter("TextBlock"), key=lambda block: order.get(block.get("ID"), len(order))):
        lines = []
        for line in block.iterfind("TextLine"):
            with document.collection.attempt(f"{document.name}, line {line.get('ID')}"):
                lines.append(_line(line, spaced))
        with document.collection.attempt(f"{document.name}, block {block.get('ID')}"):
            kind = next((tags[ref] for ref in block.get("TAGREFS", "").split() if ref in tags), "")
            page.texts.append(text_record(block.get("ID"), _region(block), kind, lines))
    for glyph in element.iter("Glyph"):
        with document.collection.attempt(f"{document.name}, glyph {glyph.get('ID')}"):
            shape = "box" if glyph.find("Shape") is None else "polygon"
            others = " ".join(variant.get("CONTENT", "") for variant in glyph.iterfind("Variant"))
            record = labelled(glyph.get("CONTENT"), _region(glyph), shape)
            page.glyphs.append(with_details(record, page, {"certainty": glyph.get("GC"), "alternative": others}))
    for tag in ("Illustration", "GraphicalElement"):
        document.leave_out(f"of the kind “{tag}”, which holds no text", len(element.findall(f".//{tag}")))


def _line(line: Element, spaced: bool) -> LineRecord:
    gap = "SP" if spaced else "String"
    words = "".join((" " if part.tag == gap else "") + part.get("CONTENT", "") for part in line)
    region, stated = _region(line), line.get("BASELINE", "").replace(",", " ").split()
    if len(stated) == 1 and not region.is_empty:  # before version 4.2, only its height
        stated = [str(region.bounds[0]), stated[0], str(region.bounds[2]), stated[0]]
    baseline = shapes.points_in(" ".join(stated)) if len(stated) > 1 else np.empty((0, 2))
    return line_record(line.get("ID"), region, text(words), baseline)


def _region(element: Element) -> Region:
    for shape in element.iterfind("Shape/*"):
        values = shape.attrib
        if shape.tag == "Polygon":
            return shapes.polygon(shapes.points_in(values["POINTS"].replace("(", " ").replace(")", " ")))
        radii = [values["RADIUS"]] * 2 if shape.tag == "Circle" else [float(values[f"{d}LENGTH"]) / 2 for d in "HV"]
        return shapes.turned(shapes.ellipse(values["HPOS"], values["VPOS"], *radii), -float(values.get("ROTATION", 0)))
    box = [float(element.get(key) or 0) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    return shapes.rectangle(*box) if box[2] and box[3] else shapely.Polygon()
