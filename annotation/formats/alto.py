"""ALTO, versions 2 to 4: text blocks, lines with their text, and glyphs."""

from typing import Any
from xml.etree.ElementTree import Element

import shapely

from annotation.formats import shapes
from annotation.formats.details import with_details
from annotation.formats.documents import Document, labelled
from annotation.formats.lines import line_record, outline_or_box, text_records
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
    places = _places(document.content, element)
    for block in sorted(element.iter("TextBlock"), key=lambda block: min(map(places.__getitem__, block.iter()))):
        lines = []
        for line in sorted(block.iterfind("TextLine"), key=places.__getitem__):
            with document.collection.attempt(f"{document.name}, line {line.get('ID')}"):
                lines.append(_line(document, line, spaced))
        with document.collection.attempt(f"{document.name}, block {block.get('ID')}"):
            kind = next((tags[ref] for ref in block.get("TAGREFS", "").split() if ref in tags), "")
            page.texts += text_records(block.get("ID"), _region(block), kind, lines)
    for glyph in element.iter("Glyph"):
        with document.collection.attempt(f"{document.name}, glyph {glyph.get('ID')}"):
            shape = "box" if glyph.find("Shape") is None else "polygon"
            others = " ".join(variant.get("CONTENT", "") for variant in glyph.iterfind("Variant"))
            record = labelled(glyph.get("CONTENT"), _region(glyph), shape)
            record.certainty = document.certainty(glyph.get("GC"))
            page.glyphs.append(with_details(record, page, {"alternative": others}))
    for tag in ("Illustration", "GraphicalElement"):
        document.leave_out(f"of the kind “{tag}”, which holds no text", len(element.findall(f".//{tag}")))


def _places(root: Element, page: Element) -> dict[Element, int]:
    """Of all on the page, in the reading order. That may name lines, blocks, or the blocks that hold those."""
    names = (name for ref in root.iterfind("ReadingOrder//ElementRef") for name in ref.get("REF", "").split())
    order = {name: place for place, name in enumerate(dict.fromkeys(names))}
    places = {page: len(order)}
    for parent in page.iter():
        places |= {child: order.get(child.get("ID", ""), places[parent]) for child in parent}
    return places


def _line(document: Document, line: Element, spaced: bool) -> LineRecord:
    gap = "SP" if spaced else "String"
    words = "".join((" " if part.tag == gap else "") + _content(part) for part in line)
    region = outline_or_box(_region(line), map(_region, line.iterfind("String")))
    baseline = line.get("BASELINE", "")
    if len(baseline.replace(",", " ").split()) == 1 and not region.is_empty:  # before version 4.2, only its height
        baseline = f"{region.bounds[0]} {baseline} {region.bounds[2]} {baseline}"
    return line_record(document, line.get("ID"), region, text(words), baseline)


def _content(part: Element) -> str:
    """Some files give a hyphen by its character's number, such as 172."""
    content = part.get("CONTENT", "")
    return chr(int(content)) if part.tag == "HYP" and content.isdecimal() and 1 < len(content) < 5 else content


def _region(element: Element) -> Region:
    for shape in element.iterfind("Shape/*"):
        values = shape.attrib
        if shape.tag == "Polygon":
            points = shapes.points_in(values.get("POINTS", "").replace("(", " ").replace(")", " "))
            if (region := shapes.polygon(points)).is_empty:
                continue
            return region
        radii = [values["RADIUS"]] * 2 if shape.tag == "Circle" else [float(values[f"{d}LENGTH"]) / 2 for d in "HV"]
        return shapes.turned(shapes.ellipse(values["HPOS"], values["VPOS"], *radii), -float(values.get("ROTATION", 0)))
    box = [float(element.get(key) or 0) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    return shapes.rectangle(*box) if box[2] and box[3] else shapely.Polygon()
