"""CVAT for images, version 1.1."""

from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element

from annotation.formats import shapes
from annotation.formats.documents import Document
from annotation.formats.masks import rows_of_runs, trace
from annotation.formats.records import PageRecord
from annotation.formats.splits import side_named
from annotation.geometry import Region

NAME = "CVAT"


def recognises(content: Any) -> bool:
    return isinstance(content, Element) and content.tag == "annotations"


def read(document: Document) -> None:
    document.leave_out("video tracks. Export as “CVAT for images”", len(document.content.findall("track")))
    for image in document.content.iterfind("image"):
        with document.collection.attempt(f"{document.name}, {image.get('name')}"):
            # A project's images lie in a folder for each subset, and their names may repeat.
            name = "/".join(filter(None, [image.get("subset"), image.get("name")]))
            page = document.page([name], image.get("width"), image.get("height"), len(image))
            page.split = side_named(image.get("subset", "")) or page.split
            _read_shapes(document, image, page)


def _read_shapes(document: Document, image: Element, page: PageRecord) -> None:
    groups = defaultdict(list)  # shapes of one label and group are pieces of one glyph
    makers: dict[tuple[str | None, int], str] = {}
    for number, shape in enumerate(image, start=1):
        with document.collection.attempt(f"{document.name}, {image.get('name')}, shape {number}"):
            if shape.tag not in ("box", "polygon", "ellipse", "mask"):
                document.leave_out(f"of the shape “{shape.tag}”, which has no area")
                continue
            region = shapes.turned(_region(shape.tag, shape.attrib), shape.get("rotation"))
            kind = "box" if shape.tag == "box" and not float(shape.get("rotation") or 0) else "polygon"
            key = shape.get("label"), int(shape.get("group_id") or 0) or -number
            groups[key].append((region, kind))
            makers.setdefault(key, f"CVAT, {shape.get('source', 'manual')[:50]}")
            document.leave_out_fields({str(field.get("name")): field.text for field in shape.iterfind("attribute")})
    for key, pieces in groups.items():
        page.glyphs.append(glyph := document.joined(key[0], pieces))
        glyph.maker = makers[key]


def _region(kind: str, values: dict[str, str]) -> Region:
    if kind == "box":
        left, top, right, bottom = (float(values[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
        return shapes.rectangle(left, top, right - left, bottom - top)
    if kind == "ellipse":
        return shapes.ellipse(*(values[key] for key in ("cx", "cy", "rx", "ry")))
    if kind == "polygon":
        return shapes.polygon(shapes.points_in(values["points"]))
    left, top, width, height = shapes.numbers([values[key] for key in ("left", "top", "width", "height")])
    runs = [int(run) for run in values["rle"].split(",")]
    short = sum(runs) == (width + 1) * (height + 1)  # the first versions with masks state each side one pixel short
    rows, first = rows_of_runs(runs, int(width + short), int(height + short))
    return trace(rows, left, top + first)
