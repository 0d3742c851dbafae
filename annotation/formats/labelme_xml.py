"""The XML of MIT's LabelMe, which CVAT also writes, and Pascal VOC's boxes, which are laid out in the same way."""

import math
from typing import Any
from xml.etree.ElementTree import Element

from annotation.formats import shapes
from annotation.formats.documents import Document, labelled
from annotation.geometry import Region

NAME = "LabelMe XML"


def recognises(content: Any) -> bool:
    return isinstance(content, Element) and content.tag == "annotation"


def read(document: Document) -> None:
    root = document.content
    objects = [found for found in root.iterfind("object") if found.findtext("deleted", "").strip() != "1"]
    width = root.findtext("imagesize/ncols") or root.findtext("size/width")
    height = root.findtext("imagesize/nrows") or root.findtext("size/height")
    references = document.own_name_first(root.findtext("filename"), root.findtext("path"))
    page = document.page(references, width, height, len(objects))
    for number, found in enumerate(objects, start=1):
        with document.collection.attempt(f"{document.name}, object {number}"):
            attributes = {str(a.findtext("name")): a.findtext("value") for a in found.iterfind("attributes/attribute")}
            if shaped := _region(found, float(attributes.pop("rotation", None) or 0)):
                page.glyphs.append(labelled(found.findtext("name"), *shaped))
                document.leave_out_fields(attributes | {"attributes": found.findtext("attributes", "").strip()})
                document.leave_out("parts of objects", len(found.findall("part")))
            else:
                document.leave_out("objects that have only a mask in another file")


def _region(found: Element, rotation: float) -> tuple[Region, str] | None:
    if points := [(point.findtext("x"), point.findtext("y")) for point in found.iterfind("polygon/pt")]:
        return shapes.polygon(points), "box" if found.findtext("type", "").strip() == "bounding_box" else "polygon"
    if found.find("polygon/x1") is not None:  # Roboflow writes x1, y1, x2 and so on, beside the box
        return shapes.polygon([value.text for value in found.iterfind("polygon/*")]), "polygon"
    if (box := found.find("robndbox")) is not None:  # roLabelImg's, about its centre and in radians
        x, y, width, height, angle = shapes.numbers([box.findtext(key) for key in ("cx", "cy", "w", "h", "angle")])
        left, top, rotation = x - width / 2, y - height / 2, math.degrees(angle)
    elif (box := found.find("bndbox")) is not None:
        left, top, right, bottom = shapes.numbers([box.findtext(key) for key in ("xmin", "ymin", "xmax", "ymax")])
        width, height = right - left, bottom - top
    else:
        return None
    return shapes.turned(shapes.rectangle(left, top, width, height), rotation), "polygon" if rotation else "box"
