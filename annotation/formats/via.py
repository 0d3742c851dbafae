"""The VGG Image Annotator, versions 1 and 2: projects and annotations as JSON, and annotations as CSV."""

import math
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from annotation.formats import shapes
from annotation.formats.documents import Document, labelled, parse_json
from annotation.formats.records import MALFORMED, Json, SignRecord, text
from annotation.geometry import Region
from glyphlab.errors import Refusal
from glyphlab.tables import Rows

NAME = "VIA"
COLUMNS = ("filename", "region_shape_attributes", "region_attributes")
LABEL_KEYS = ("sign", "code", "label", "class", "category", "name", "type")


def _entries(content: Any) -> list[Any]:
    images = content.get("_via_img_metadata", content) if isinstance(content, dict) else content
    return list(images.values()) if isinstance(images, dict) else images if isinstance(images, list) else []


def recognises(content: Any) -> bool:
    return any(isinstance(entry, dict) and {"filename", "regions"} <= entry.keys() for entry in _entries(content)[:5])


def from_rows(document: Document, rows: Rows) -> list[Json]:
    """The CSV form, as the JSON form has it."""
    images: dict[str, Json] = {}
    for number, row in rows:
        with document.collection.attempt(f"{document.name}, row {number}"):
            name = row["filename"]
            image = images.setdefault(name, {"filename": name, "size": row.get("file_size"), "regions": []})
            image["file_attributes"] = parse_json(row.get("file_attributes") or "{}")
            shape, attributes = (parse_json(row[column] or "{}") for column in COLUMNS[1:])
            if shape:
                image["regions"].append({"shape_attributes": shape, "region_attributes": attributes})
    return list(images.values())


def read(document: Document) -> None:
    placed: list[tuple[Any, Region, str, Json]] = []
    for entry in _entries(document.content):
        with document.collection.attempt(
            f"{document.name}, {entry.get('filename') if isinstance(entry, dict) else ''}"
        ):
            regions = list(entry["regions"].values()) if isinstance(entry["regions"], dict) else entry["regions"]
            size = str(entry.get("size"))
            renamed = document.source.image_of_size(int(size)) if size.isdecimal() else ""
            page = document.page(
                [entry["filename"], renamed], holds=len(regions), embedded=entry.get("base64_img_data")
            )
            document.leave_out_fields(entry.get("file_attributes") or {})
            for number, region in enumerate(regions, start=1):
                with document.collection.attempt(f"{document.name}, {entry['filename']}, region {number}"):
                    shape = region["shape_attributes"]
                    if shape["name"] in ("point", "polyline"):
                        document.leave_out(f"of the shape “{shape['name']}”, which has no area")
                    else:
                        kind = "box" if shape["name"] == "rect" else "polygon"
                        placed.append((page, _region(shape), kind, _filled_in(region.get("region_attributes") or {})))

    key = _label_key([attributes for *_, attributes in placed])
    if key:
        document.collection.notes.append(f"{document.name}: signs were read from the attribute “{key}”.")
        _name_signs(document, key, {attributes.get(key) for *_, attributes in placed})
    for page, region, kind, attributes in placed:
        page.glyphs.append(labelled(attributes.pop(key, ""), region, kind))
        document.leave_out_fields(attributes)


def _name_signs(document: Document, key: str, codes: set[str | None]) -> None:
    """A region holds only the id of a list's option, which may be a bare number. The project describes it."""
    settings = document.content.get("_via_attributes", {}) if isinstance(document.content, dict) else {}
    with suppress(*MALFORMED):  # text attributes have no options
        options = settings["region"][key]["options"].items()
        document.collection.signs += [SignRecord(code, name=text(name)) for code, name in options if code in codes]


def _filled_in(attributes: Json) -> dict[str, str]:
    """As text, with the ticked options of check boxes joined. VIA's own projects start with `not_defined`."""
    values = {
        key: "+".join(option for option, ticked in value.items() if ticked) if isinstance(value, dict) else text(value)
        for key, value in attributes.items()
    }
    return {key: value for key, value in values.items() if value not in ("", "not_defined")}


def _label_key(attributes: list[Json]) -> str:
    """Users name their own attributes. One with a usual name holds the sign, or else the one most often filled in."""
    filled = Counter(key for entry in attributes for key in entry)
    usual = (key for name in LABEL_KEYS for key in filled if key.casefold() == name)
    return next(usual, max(filled, key=filled.__getitem__, default=""))


def _region(shape: Json) -> Region:
    match shape["name"]:
        case "rect":
            return shapes.rectangle(shape["x"], shape["y"], shape["width"], shape["height"])
        case "circle":
            return shapes.ellipse(shape["cx"], shape["cy"], shape["r"], shape["r"])
        case "ellipse":
            upright = shapes.ellipse(shape["cx"], shape["cy"], shape["rx"], shape["ry"])
            return shapes.turned(upright, math.degrees(shape.get("theta") or 0))
        case "polygon":
            return shapes.polygon(np.transpose([shape["all_points_x"], shape["all_points_y"]]))
    raise Refusal(f"the shape “{shape['name']}” is not known")
