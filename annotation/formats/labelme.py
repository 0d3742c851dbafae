"""LabelMe: one JSON file for each image, which may hold the image itself."""

import math
from base64 import b64decode
from collections import defaultdict
from typing import Any

import numpy as np

from annotation.formats import shapes
from annotation.formats.documents import Document
from annotation.formats.masks import trace
from annotation.formats.records import Json, text
from annotation.geometry import Region
from annotation.images import admit
from glyphlab.errors import Refusal

NAME = "LabelMe"
WITHOUT_AREA = ("point", "points", "line", "linestrip")
REMARKS = ("description", "text", "attributes", "difficult")  # the last three are AnyLabeling's


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("shapes"), list)


def read(document: Document) -> None:
    content = document.content
    references = document.own_name_first(content.get("imagePath"))
    width, height = content.get("imageWidth"), content.get("imageHeight")
    page = document.page(references, width, height, len(content["shapes"]), content.get("imageData"))
    document.leave_out_fields(content["flags"] if isinstance(content.get("flags"), dict) else {})
    groups = defaultdict(list)  # shapes of one label and group are pieces of one glyph
    scores = {}
    for number, shape in enumerate(content["shapes"], start=1):
        with document.collection.attempt(f"{document.name}, shape {number}"):
            kind, label = shape.get("shape_type") or "polygon", shape.get("label")
            if kind in WITHOUT_AREA:
                document.leave_out(f"of the shape “{kind}”, which has no area")
            elif label == "__ignore__":
                document.leave_out("labelled __ignore__")
            else:
                region, key = _region(kind, shape), (label, text(shape.get("group_id")) or number)
                groups[key].append((region, "box" if kind == "rectangle" else "polygon"))
                scores[key] = document.certainty(shape.get("score"))
                document.leave_out_fields({name: shape.get(name) for name in REMARKS} | (shape.get("flags") or {}))
    for key, pieces in groups.items():
        page.glyphs.append(glyph := document.joined(key[0], pieces))
        glyph.certainty = scores[key]


def _region(kind: str, shape: Json) -> Region:
    points = shapes.numbers(shape["points"])
    match kind:
        case "polygon" | "oriented_rectangle" | "rotation" | "quadrilateral":
            return shapes.polygon(points)
        case "rectangle":
            return shapes.rectangle(*points.min(axis=0), *np.ptp(points, axis=0))
        case "circle":
            return shapes.ellipse(*points[0], *[math.dist(*points)] * 2)
        case "mask":
            pixels = np.asarray(admit(b64decode(shape["mask"])).image.convert("L")) > 0
            return trace(pixels, *points.min(axis=0).astype(int))
    raise Refusal(f"the shape “{kind}” is not known")
