"""The VGG Image Annotator, version 3: projects as JSON, and annotations as CSV. Both are put as version 2 has them."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from annotation.formats import shapes, via
from annotation.formats.documents import Document, parse_json
from annotation.formats.records import Json
from glyphlab.errors import Refusal
from glyphlab.tables import Rows, decode

NAME = "VIA 3"
COLUMNS = ("file_list", "spatial_coordinates", "metadata")
TEXT = 1  # the one type of attribute whose values are not the keys of options


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and all(isinstance(content.get(key), dict) for key in ("file", "view", "metadata"))


def from_table(document: Document, data: bytes, rows: Rows) -> Json:
    """The CSV form, as a project has it."""
    project: Json = {"attribute": _attributes(data), "file": {}, "view": {}, "metadata": {}}
    for number, row in rows:
        with document.collection.attempt(f"{document.name}, row {number}"):
            names, xy, values = (parse_json(row[column]) for column in COLUMNS)
            project["file"] |= {name: {"fname": name} for name in names}
            project["view"][row["file_list"]] = {"fid_list": names}
            project["metadata"][f"row {number}"] = {"vid": row["file_list"], "xy": xy, "av": values}
    return project


def _attributes(data: bytes) -> Json:
    """A comment above the table has them. Without it, the numbers of options would pass for signs."""
    if stated := re.search(r"^# ATTRIBUTE = (\{.*\})\r?$", decode("it", data), re.M):
        with suppress(Refusal):
            return parse_json(stated[1])
    raise Refusal("its line “# ATTRIBUTE” is missing, or was changed by a spreadsheet. Export it from VIA again")


def read(document: Document) -> None:
    project = document.content
    images = {str(key): _image(file) for key, file in project["file"].items()}
    for key, entry in project["metadata"].items():
        with document.collection.attempt(f"{document.name}, {key}"):
            file, *others = project["view"][str(entry["vid"])]["fid_list"]
            values = dict(_named(project["attribute"][name], value) for name, value in entry.get("av", {}).items())
            if others:
                document.leave_out("annotations of pairs of images")
            elif entry.get("xy"):
                region = {"shape_attributes": _shape(*entry["xy"]), "region_attributes": values}
                images[str(file)]["regions"].append(region)
            else:
                document.leave_out_fields(values)
    via.read(replace(document, content=list(images.values())))


def _image(file: Json) -> Json:
    embedded = (source := str(file.get("src") or "")).startswith("data:")
    return {"filename": file.get("fname") or source, "base64_img_data": embedded and source, "regions": []}


def _named(attribute: Json, value: Any) -> tuple[str, str]:
    if attribute["type"] != TEXT:
        value = "+".join(attribute["options"].get(option, option) for option in str(value).split(","))
    return attribute["aname"], value


def _shape(kind: int, *xy: float) -> Json:
    def named(name: str, *keys: str) -> Json:
        return {"name": name, **dict(zip(keys, xy, strict=True))}

    match kind:
        case 1:
            return {"name": "point"}
        case 2:
            return named("rect", "x", "y", "width", "height")
        case 3:
            return named("circle", "cx", "cy", "r")
        case 4:
            return named("ellipse", "cx", "cy", "rx", "ry")
        case 5 | 6:
            return {"name": "polyline"}
        case 7:
            return {"name": "polygon", "all_points_x": xy[::2], "all_points_y": xy[1::2]}
        case 8:  # the box round some extreme points
            points = shapes.numbers(xy).reshape(-1, 2)
            return _shape(2, *points.min(axis=0), *np.ptp(points, axis=0))
        case 9:  # the circle through three points
            first, *others = shapes.numbers(xy).reshape(3, 2)
            chords = np.array(others) - first
            to_centre = np.linalg.solve(2 * chords, (chords**2).sum(axis=1))
            return _shape(3, *(first + to_centre), np.hypot(*to_centre))
    raise Refusal(f"the shape {kind} is not known")
