"""The XML of MIT's LabelMe, which CVAT also writes, and Pascal VOC's boxes, which are laid out in the same way."""

from typing import Any
from xml.etree.ElementTree import Element

from annotation.formats import shapes
from annotation.formats.documents import Document, labelled
from annotation.formats.records import GlyphRecord

NAME = "LabelMe XML"


def recognises(content: Any) -> bool:
    return isinstance(content, Element) and content.tag == "annotation"


def read(document: Document) -> None:
    root = document.content
    objects = [found for found in root.iterfind("object") if found.findtext("deleted", "").strip() != "1"]
    width = root.findtext("imagesize/ncols") or root.findtext("size/width")
    height = root.findtext("imagesize/nrows") or root.findtext("size/height")
    page = document.page([root.findtext("filename"), root.findtext("path"), document.name], width, height, len(objects))
    for number, found in enumerate(objects, start=1):
        with document.collection.attempt(f"{document.name}, object {number}"):
            if glyph := _glyph(found):
                page.glyphs.append(glyph)
                document.leave_out_fields({"attributes": found.findtext("attributes", "").strip()})
            else:
                document.leave_out("objects that have only a mask in another file")


def _glyph(found: Element) -> GlyphRecord | None:
    name = found.findtext("name")
    if points := [(point.findtext("x"), point.findtext("y")) for point in found.iterfind("polygon/pt")]:
        shape = "box" if found.findtext("type", "").strip() == "bounding_box" else "polygon"
        return labelled(name, shapes.polygon(points), shape)
    if (box := found.find("bndbox")) is None:
        return None
    left, top, right, bottom = shapes.numbers([box.findtext(key) for key in ("xmin", "ymin", "xmax", "ymax")])
    return labelled(name, shapes.rectangle(left, top, right - left, bottom - top), "box")
