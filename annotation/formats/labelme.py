"""LabelMe: one JSON file for each image, which may hold the image itself."""

import math
from base64 import b64decode
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from annotation.formats import shapes
from annotation.formats.documents import Document, labelled
from annotation.formats.masks import trace
from annotation.formats.records import Json, PageRecord
from annotation.formats.splits import side_of_file
from annotation.geometry import Region
from annotation.images import admit
from glyphlab.errors import Refusal

NAME = "LabelMe"
WITHOUT_AREA = ("point", "points", "line", "linestrip")


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("shapes"), list)


def read(document: Document) -> None:
    page = _page(document)
    groups = defaultdict(list)  # shapes of one label and group are pieces of one glyph
    for number, shape in enumerate(document.content["shapes"], start=1):
        with document.collection.attempt(f"{document.name}, shape {number}"):
            kind, group = shape.get("shape_type") or "polygon", shape.get("group_id")
            if kind in WITHOUT_AREA:
                document.leave_out(f"of the shape “{kind}”, which has no area")
            elif shape["label"] == "__ignore__":
                document.leave_out("labelled __ignore__")
            else:
                groups[shape["label"], -number if group is None else str(group)].append((_region(kind, shape), kind))
                document.leave_out_fields({"description": shape.get("description"), **(shape.get("flags") or {})})
    for (label, _), pieces in groups.items():
        regions, kinds = zip(*pieces, strict=True)
        page.glyphs.append(labelled(label, shapes.union(regions), "box" if kinds == ("rectangle",) else "polygon"))


def _page(document: Document) -> PageRecord:
    content = document.content
    embedded, size = content.get("imageData"), (content.get("imageWidth"), content.get("imageHeight"))
    try:
        return document.page(
            [content.get("imagePath"), document.name], *size, 0 if embedded else len(content["shapes"])
        )
    except Refusal:
        if not embedded:
            raise
    name = document.name.rpartition(".")[0]
    document.source.files[name] = partial(b64decode, embedded)
    document.collection.pages.append(PageRecord(name, side_of_file(name)))
    return document.collection.pages[-1]


def _region(kind: str, shape: Json) -> Region:
    points = shapes.numbers(shape["points"])
    match kind:
        case "polygon" | "oriented_rectangle" | "rotation":
            return shapes.polygon(points)
        case "rectangle":
            return shapes.rectangle(*points.min(axis=0), *np.ptp(points, axis=0))
        case "circle":
            return shapes.ellipse(*points[0], *[math.dist(*points)] * 2)
        case "mask":
            pixels = np.asarray(admit(b64decode(shape["mask"])).image.convert("L")) > 0
            return trace(pixels, *points.min(axis=0).astype(int))
    raise Refusal(f"the shape “{kind}” is not known")
