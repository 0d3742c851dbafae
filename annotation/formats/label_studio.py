"""Label Studio's JSON and JSON-MIN. Its coordinates are percentages of the image's sides."""

from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import orjson
import shapely

from annotation.formats import shapes
from annotation.formats.details import details_of, page_details, take_page_details, with_details
from annotation.formats.documents import Document, labelled
from annotation.formats.exports import Export
from annotation.formats.masks import rows_of_runs, trace
from annotation.formats.page_xml import printable
from annotation.formats.records import Json, PageRecord, SignRecord, text
from annotation.geometry import Region, repair
from annotation.images import check_size
from glyphlab.errors import Refusal

NAME = "Label Studio"


def recognises(content: Any) -> bool:
    first = content[0] if isinstance(content, list) and content else content
    return isinstance(first, dict) and (isinstance(first.get("data"), dict) or "annotation_id" in first)


def read(document: Document) -> None:
    shared = 0
    for number, task in enumerate(document.content if isinstance(document.content, list) else [document.content], 1):
        with document.collection.attempt(f"{document.name}, task {number}"):
            data, annotations = task.get("data", task), _annotations(document, task)
            shared += len(annotations) > 1
            results = [result for annotation in annotations for result in annotation]
            sized = next((result for result in results if result.get("original_width")), {})
            texts = [value for value in data.values() if isinstance(value, str)]
            references = [data.get("image"), task.get("file_upload"), *(value for value in texts if "." in value)]
            size = sized.get("original_width", 100), sized.get("original_height", 100)
            try:
                page = document.page(references, *size, len(results))
            except Refusal as refusal:
                raise Refusal(f"{next(filter(None, references), 'its image')}: {refusal}") from None
            page.elastic = True
            ours = (task.get("meta") or {}).get("glyphlab", {})
            take_page_details(page, ours)
            document.collection.synthetic |= ours.get("synthetic") is True
            document.collection.signs += [SignRecord(*map(text, sign)) for sign in ours.get("signs", [])]
            for annotation in annotations:
                _read_regions(document, f"{document.name}, task {number}", page, annotation)
    if shared:
        document.collection.notes.append(
            f"{document.name}: {shared:,} images were annotated more than once, and the regions of every annotation "
            "are kept. To keep one, mark it as ground truth in Label Studio."
        )


def _annotations(document: Document, task: Json) -> list[list[Json]]:
    if "data" not in task:  # JSON-MIN: each region's values and size side by side
        regions = (r for value in task.values() if isinstance(value, list) for r in value if isinstance(r, dict))
        # It has no IDs, and gives a shape again for each of its label and its text.
        return [[r | {"value": r, "id": _place(r) or index} for index, r in enumerate(regions)]]
    every = task.get("annotations") or task.get("completions") or []
    finished = [annotation for annotation in every if not annotation.get("was_cancelled")]
    kept = [annotation for annotation in finished if annotation.get("ground_truth")] or finished
    document.leave_out("annotations that were cancelled or are not the ground truth", len(every) - len(kept))
    document.leave_out("predictions and drafts", len(task.get("predictions") or []) + len(task.get("drafts") or []))
    return [annotation["result"] for annotation in kept]


def _place(region: Json) -> str:
    return " ".join(str(region[key]) for key in ("x", "y", "width", "height", "radiusX", "points") if key in region)


def _read_regions(document: Document, place: str, page: PageRecord, results: list[Json]) -> None:
    regions: dict[Any, Json] = defaultdict(dict)  # a shape and its label may be two results with one ID
    for index, result in enumerate(results):
        region = regions[result.get("id", index)]
        region |= result | {"value": region.get("value", {}) | result.get("value", {})}
    for key, result in regions.items():
        with document.collection.attempt(f"{place}, region {str(key)[:50]}"):
            value = result["value"]
            if not (shaped := _region(result, page.size or (100, 100))):
                document.leave_out(f"of the type “{result.get('type')}”, which has no area")
                continue
            names = [name for key in value if key.endswith("labels") for name in value[key]]
            said = {"labels": names, "choices": value.get("choices"), "text": value.get("text")}
            kinds = [kind for kind, words in said.items() if words]
            label, *others = said[kinds[0]] if kinds else [""]
            document.leave_out_fields(dict.fromkeys(kinds[1:], True))
            glyph = labelled(label, *shaped)
            glyph.alternative = " ".join(map(text, others))[:200]
            glyph.maker = f"Label Studio, {text(result.get('origin', 'manual'))[:50]}"
            if 0 <= (score := result.get("score") or -1) <= 1:
                glyph.certainty = score
            page.glyphs.append(with_details(glyph, page, (result.get("meta") or {}).get("glyphlab")))


def _region(result: Json, size: tuple[int, int]) -> tuple[Region, str] | None:
    value, scale = result["value"], np.divide(size, 100)
    if "rle" in value:
        return _brush(value["rle"], result["original_width"], result["original_height"], size), "polygon"
    if "points" in value:
        # Rounded, so that percentages give back the very pixels that they were made from.
        return shapes.polygon((shapes.numbers(value["points"]).reshape(-1, 2) * scale).round(6)), "polygon"
    if "radiusX" not in value and "height" not in value:
        return None
    corner, rotation = tuple(scale * (value["x"], value["y"])), value.get("rotation")
    if "radiusX" in value:
        upright = shapes.ellipse(*corner, *scale * (value["radiusX"], value["radiusY"]))
    else:
        upright = shapes.rectangle(*corner, *scale * (value["width"], value["height"]))
    return shapes.turned(upright, rotation, corner), "polygon" if rotation or "radiusX" in value else "box"


def _brush(packed: list[int], width: int, height: int, size: tuple[int, int]) -> Region:
    """A stream of bits that holds runs of RGBA values, of which the alpha is the mask."""
    check_size(width, height)
    shapes.check_vertices(len(packed) // 50)
    bits, position = "".join(f"{byte:08b}" for byte in bytes(packed)), 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise Refusal("its brush strokes are cut short")
        return int(bits[position - count : position], 2)

    total, word, lengths = take(32), take(5) + 1, [take(4) + 1 for _ in range(4)]
    counts, done = [0], 0
    while done < total:
        repeated, count = take(1), take(lengths[take(2)]) + 1
        for run in [count] if repeated else [1] * count:
            painted, alphas = take(word) > 0, (done + run) // 4 - done // 4
            if alphas and painted == len(counts) % 2:
                counts.append(0)
            counts[-1] += alphas
            done += run
    rows, top = rows_of_runs(counts, width, height)
    return repair(shapely.transform(trace(rows, 0, top), lambda xy: xy * np.divide(size, (width, height))))


def write(export: Export, folder: Path) -> None:
    # The first task also carries what belongs to the whole project.
    once = {"signs": [[s.code, s.catalog, s.name, s.diagnostic_parts] for s in export.signs]}
    with (folder / "tasks.json").open("wb") as file:
        file.write(b"[")
        for page in export.pages(folder, "images/"):
            width, height = page.size or (1, 1)
            results = [
                {
                    "id": f"g{glyph.number}",
                    "type": "polygonlabels",
                    "from_name": "label",
                    "to_name": "image",
                    "original_width": width,
                    "original_height": height,
                    "value": {
                        "points": shapes.one_ring(region) * 100 / (width, height),
                        "closed": True,
                        "polygonlabels": [glyph.sign],
                    },
                    "meta": {"glyphlab": details_of(glyph, page, export.links)},
                }
                for glyph, region in export.outlined(page, keeps_transcribed=True)
            ]
            task = {
                "data": {"image": f"/data/local-files/?d=images/{quote(page.file)}", "about": export.description},
                "meta": {"glyphlab": page_details(page, export.links) | once | {"synthetic": export.synthetic}},
                "annotations": [{"result": results}],
            }
            file.write((b"\n" if once else b",\n") + orjson.dumps(task, option=orjson.OPT_SERIALIZE_NUMPY))
            once = {}
        file.write(b"\n]")

    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Image", name="image", value="$image", zoom="true")
    labels = ElementTree.SubElement(view, "PolygonLabels", name="label", toName="image")
    for code in dict.fromkeys(sign.code for sign in export.signs):
        ElementTree.SubElement(labels, "Label", value=printable(code))
    ElementTree.ElementTree(view).write(folder / "label_config.xml", "utf-8")
