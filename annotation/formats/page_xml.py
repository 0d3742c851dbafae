"""PAGE XML: text regions, lines with their text, and glyphs."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unicodedata import bidirectional
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
import shapely

from annotation.formats import shapes
from annotation.formats.details import details_of, page_details, take_page_details, with_details
from annotation.formats.documents import Document, labelled, parse_json
from annotation.formats.exports import Export
from annotation.formats.lines import line_record, outline_or_box, text_records
from annotation.formats.records import GlyphRecord, Json, PageRecord, SignRecord, TextRecord, text
from annotation.geometry import Region, to_wkt

NAME = "PAGE XML"
NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
HOLDER = "glyphlab {holds:glyphs;}"  # marks a region or line that is there only since PAGE has no glyph outside one
KINDS = ("paragraph", "heading", "caption", "header", "footer", "page-number", "footnote", "marginalia", "catch-word")


def recognises(content: Any) -> bool:
    return isinstance(content, Element) and content.tag == "PcGts"


def read(document: Document) -> None:
    for element in document.content.iterfind("Page"):
        shapes_held = sum(1 for inner in element.iter() if inner.tag in ("TextLine", "Glyph"))
        references = [element.get("imageFilename"), document.name]
        page = document.page(references, element.get("imageWidth"), element.get("imageHeight"), shapes_held)
        if ours := _ours(element):
            page.split = ""  # our files state it, and are named after pages that may be called “test”
        take_page_details(page, ours)
        document.collection.synthetic |= ours.get("synthetic") is True
        document.collection.signs += [SignRecord(*map(text, sign)) for sign in ours.get("signs", [])]
        order = {name: place for place, name in enumerate(_in_order(element.find("ReadingOrder")))}
        for _, region in sorted(_regions(element, len(order), order), key=lambda placed: placed[0]):
            if region.get("custom") != HOLDER:
                with document.collection.attempt(f"{document.name}, region {region.get('id')}"):
                    page.texts += _text_region(document, region)
        for glyph in element.iter("Glyph"):
            with document.collection.attempt(f"{document.name}, glyph {glyph.get('id')}"):
                page.glyphs.append(_glyph(document, glyph, page))
        for inner in element.iter():
            if inner.tag.endswith("Region") and inner.tag != "TextRegion" and inner.find(".//TextLine") is None:
                document.leave_out(f"of the kind “{inner.tag}”, which holds no text")
            elif inner.tag == "Word" and inner.get("custom") != HOLDER:
                document.leave_out("outlines of words. Their text is kept with their lines")


def _in_order(group: Element | None) -> Iterator[str]:
    """The IDs of the regions that a reading order names. Each group inside it counts from nought again."""
    for member in sorted([] if group is None else group, key=lambda member: int(member.get("index", 0))):
        if name := member.get("regionRef"):
            yield name
        yield from _in_order(member)


def _regions(parent: Element, place: int, order: dict[str, int]) -> Iterator[tuple[int, Element]]:
    """With their places in reading order. A table's cells, which Transkribus calls TableCell, take the table's."""
    for element in sorted(parent, key=_place):
        own = order.get(element.get("id", ""), place)
        if element.tag in ("TextRegion", "TableCell") or element.find("TextLine") is not None:
            yield own, element
        if element.tag.endswith(("Region", "Cell")):
            yield from _regions(element, own, order)


def _custom(element: Element, tag: str, key: str) -> str:
    """A value among the tags of Transkribus and eScriptorium, as in `structure {type:Main\\u0020zone;}`."""
    found = re.search(rf"{tag}\s*\{{[^{{}}]*?\b{key}:([^;{{}}]+)", element.get("custom", ""))
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), found[1]).strip() if found else ""


def _place(element: Element) -> int:
    stated = element.get("index") or _custom(element, "readingOrder", "index")
    return int(stated) if stated.isdecimal() else 0


def _ours(element: Element) -> Json:
    attribute = element.find("UserDefined/UserAttribute[@name='glyphlab']")
    return {} if attribute is None else parse_json(attribute.attrib["value"].encode())


def _coordinates(element: Element | None) -> str:
    if element is None:
        return ""
    before_2013 = " ".join(f"{point.get('x')} {point.get('y')}" for point in element.iterfind("Point"))
    return element.get("points") or before_2013


def _outline(element: Element) -> Region:
    return shapes.polygon(shapes.points_in(_coordinates(element.find("Coords"))))


def _readings(element: Element) -> list[Element]:
    return sorted(element.iterfind("TextEquiv"), key=lambda reading: int(reading.get("index", 0)))


def _text(element: Element) -> str:
    if own := text(next((r.findtext("Unicode") or r.findtext("PlainText") for r in _readings(element)), "")):
        return own
    inner, separator = ("Word", " ") if element.tag == "TextLine" else ("Glyph", "")
    return text(separator.join(_text(part) for part in element.iterfind(inner)))


def _text_region(document: Document, element: Element) -> list[TextRecord]:
    lines = []
    for line in sorted(element.iterfind("TextLine"), key=_place):
        with document.collection.attempt(f"{document.name}, line {line.get('id')}"):
            region = outline_or_box(_outline(line), map(_outline, line.iterfind("Word")))
            baseline = _coordinates(line.find("Baseline"))
            lines.append(line_record(document, line.get("id"), region, _text(line), baseline))
            document.leave_out_fields({"further readings of a line": len(_readings(line)) > 1})
            for tag in re.findall(r"\b(\w+)\s*\{\s*offset:", line.get("custom", "")):
                document.leave_out_fields({tag: True})
    kind = _custom(element, "structure", "type") or element.get("type")
    # A region's own text repeats that of the lines or regions in it.
    repeats = any(line.text for line in lines) or any(map(_has_text, element.iterfind("TextRegion")))
    return text_records(element.get("id"), _outline(element), kind, lines, "" if repeats else _text(element))


def _has_text(element: Element) -> bool:
    return any(text(words.text) for words in element.iter("Unicode"))


def _glyph(document: Document, element: Element, page: PageRecord) -> GlyphRecord:
    points, ours, readings = shapes.points_in(_coordinates(element.find("Coords"))), _ours(element), _readings(element)
    exact = shapes.from_wkt(ours["outline"]) if "outline" in ours else None
    unedited = exact is not None and np.array_equal(_whole(shapes.one_ring(exact)), points)
    region = exact if exact is not None and unedited else shapes.polygon(points)
    glyph = labelled(
        _text(element), region, "box" if len(points) == 4 and region.equals(region.envelope) else "polygon"
    )
    glyph.alternative = " ".join(text(reading.findtext("Unicode")) for reading in readings[1:])[:200]
    glyph.certainty = document.certainty(readings[0].get("conf")) if readings else None
    return with_details(glyph, page, ours)


def printable(words: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", words)


def _escaped(value: str) -> str:
    """For `_custom` to read."""
    return re.sub(r"[;{}\\]", lambda mark: f"\\u{ord(mark[0]):04x}", printable(value))


def _whole(points: np.ndarray) -> np.ndarray:
    return points.round().clip(0).astype(int)


def _listed(points: np.ndarray) -> str:
    return " ".join([f"{x},{y}" for x, y in _whole(points).tolist()])


def _add(parent: Element, tag: str, name: str, region: Region, **attributes: str) -> Element:
    element = SubElement(parent, tag, {"id": name, **attributes})
    SubElement(element, "Coords", points=_listed(shapes.one_ring(region)))
    return element


def _add_text(element: Element, words: str) -> None:
    if words:
        SubElement(SubElement(element, "TextEquiv"), "Unicode").text = printable(words)


def _add_ours(element: Element, details: Json) -> None:
    SubElement(SubElement(element, "UserDefined"), "UserAttribute", name="glyphlab", value=json.dumps(details))


def write(export: Export, folder: Path) -> None:
    once = {"signs": [[s.code, s.catalog, s.name, s.diagnostic_parts] for s in export.signs]}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for page in export.pages(folder, keeps_text=True):
        root = Element("PcGts", xmlns=NAMESPACE)
        about = SubElement(root, "Metadata")
        facts = {"Creator": "Glyphlab", "Created": now, "LastChange": now, "Comments": printable(export.description)}
        for tag, value in facts.items():
            SubElement(about, tag).text = value
        width, height = page.size or (0, 0)
        element = SubElement(root, "Page", imageFilename=page.file, imageWidth=str(width), imageHeight=str(height))
        if page.texts:
            group = SubElement(SubElement(element, "ReadingOrder"), "OrderedGroup", id="order")
            for index in range(len(page.texts)):
                SubElement(group, "RegionRefIndexed", index=str(index), regionRef=f"r{index}")
        _add_ours(element, page_details(page, export.links) | once | {"synthetic": export.synthetic})
        once = {}
        _write_texts(element, page)
        _write_glyphs(element, page, export)
        ElementTree(root).write(folder / f"{page.file.rpartition('.')[0]}.xml", "utf-8", xml_declaration=True)


def _direction(words: str) -> dict[str, str]:
    """That of the first letter that has one, as in Unicode's bidirectional algorithm."""
    first = next((kind for kind in map(bidirectional, words) if kind in ("L", "R", "AL")), "L")
    return {} if first == "L" else {"readingDirection": "right-to-left"}


def _write_texts(parent: Element, page: PageRecord) -> None:
    for index, record in enumerate(page.texts):
        kind = {"custom": f"structure {{type:{_escaped(record.kind)};}}"} if record.kind else {}
        kind |= {"type": record.kind} if record.kind in KINDS else {}
        whole = "".join(line.text for line in record.lines) or record.text
        region = _add(parent, "TextRegion", f"r{index}", record.region, **kind, **_direction(whole))
        for number, line in enumerate(record.lines):
            element = _add(region, "TextLine", f"r{index}l{number}", line.region, **_direction(line.text))
            if line.baseline:
                SubElement(element, "Baseline", points=_listed(shapely.get_coordinates(line.baseline)))
            _add_text(element, line.text)
        _add_text(region, record.text)


def _write_glyphs(parent: Element, page: PageRecord, export: Export) -> None:
    if outlined := list(export.outlined(page, keeps_transcribed=True)):
        around = shapely.box(*shapely.total_bounds([region for _, region in outlined]))
        for tag in ("TextRegion", "TextLine", "Word"):
            parent = _add(parent, tag, f"glyphs{tag}", around, custom=HOLDER)
        for glyph, region in outlined:
            element = _add(parent, "Glyph", f"g{glyph.number}", region)
            _add_text(element, glyph.sign)
            # PAGE has whole pixels only, which would blur a small glyph.
            _add_ours(element, details_of(glyph, page, export.links) | {"outline": to_wkt(region)})
