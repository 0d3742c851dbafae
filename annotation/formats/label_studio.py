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
from annotation.formats.records import GlyphRecord, Json, PageRecord, SignRecord, many, text
from annotation.geometry import Region, repair
from annotation.images import SUFFIXES, check_size
from glyphlab.errors import Refusal

NAME = "Label Studio"
PLACE = ("x", "y", "width", "height", "radiusX", "points", "rle")
READINGS = ("labels", "choices", "taxonomy", "text")  # the first of these that a region has gives its sign
BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def recognises(content: Any) -> bool:
    first = content[0] if isinstance(content, list) and content else content
    return isinstance(first, dict) and (
        isinstance(first.get("data"), dict)
        or "annotation_id" in first
        or any("original_width" in region for region in _listed_regions(first))
    )


def read(document: Document) -> None:
    shared = 0
    for number, task in enumerate(document.content if isinstance(document.content, list) else [document.content], 1):
        with document.collection.attempt(place := f"{document.name}, task {number}"):
            annotations = _annotations(document, task) if "data" in task else [_minimal_results(document, task)]
            shared += len(annotations) > 1
            by_image = defaultdict(list)  # a task may show several
            for region in (region for results in annotations for region in _merged(results)):
                if region["value"].keys() & {"rle", "points", "radiusX", "height"}:
                    by_image[region.get("to_name"), region.get("item_index")].append(region)
                else:
                    document.leave_out(f"of the type “{region.get('type')}”, which has no area")
            several = len({tag for tag, _ in by_image if tag}) > 1 and sum(map(_is_image, _data(task).values())) > 1
            for (tag, index), regions in by_image.items() or [((None, 0), [])]:
                if several and tag not in _data(task):
                    document.leave_out(
                        f"regions of “{tag}”, in tasks that do not say which image that is", len(regions)
                    )
                    continue
                with document.collection.attempt(place):
                    page = _page(document, task, [_data(task)[tag]] if several else _references(task, index), regions)
                    for region in regions:
                        with document.collection.attempt(f"{place}, region {str(region.get('id'))[:50]}"):
                            page.glyphs.append(_glyph(document, page, region))
    if shared:
        document.collection.notes.append(
            f"{document.name}: {shared:,} images were annotated more than once, and the regions of every annotation "
            "are kept. To keep one, mark it as ground truth in Label Studio."
        )


def _annotations(document: Document, task: Json) -> list[list[Json]]:
    every = task.get("annotations") or task.get("completions") or []
    finished = [
        annotation for annotation in every if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]
    kept = [annotation for annotation in finished if annotation.get("ground_truth")] or finished
    document.leave_out("annotations that were cancelled or are not the ground truth", len(every) - len(kept))
    document.leave_out("predictions and drafts", len(task.get("predictions") or []) + len(task.get("drafts") or []))
    return [annotation["result"] for annotation in kept]


def _listed_regions(task: Json) -> list[Json]:
    return [r for value in task.values() if isinstance(value, list) for r in value if isinstance(r, dict)]


def _minimal_results(document: Document, task: Json) -> list[Json]:
    """JSON-MIN has no IDs. It gives a shape again for each of its labels, but one text or choice without its shape."""
    regions, numbers = _listed_regions(task), dict[str, int]()
    results = []
    for region in regions:
        place = str([region.get(key) for key in PLACE])
        results.append(region | {"value": region, "id": numbers.setdefault(place, len(numbers))})
    keys = list(task)
    for key in keys[keys.index("id") + 1 :] if "id" in task else []:  # the task's own data comes before its id
        words = [word for word in many(task[key]) if isinstance(word, str) and not _is_image(word)]
        if key not in BOOKKEEPING and len(words) == len(numbers):
            results += [{"id": number, "value": {"text": word}} for number, word in enumerate(words)]
        elif key not in BOOKKEEPING:
            document.leave_out(f"values of “{key}” that JSON-MIN ties to no region. Export as JSON", len(words))
    return results


def _merged(results: list[Json]) -> list[Json]:
    """A shape and each of its labels may be results with one ID. Scripts also give one ID to different shapes."""
    regions: list[Json] = []
    latest: dict[Any, Json] = {}
    for result in results:
        value, region = result.get("value") or {}, latest.get(key := result.get("id"))
        if key is None or not region or any(region["value"].get(k, value[k]) != value[k] for k in PLACE if k in value):
            regions.append(region := {"value": {}, "said": defaultdict(list)})
            latest[key] = region
        region |= result | {"value": region["value"] | value, "said": region["said"]}
        for name, words in value.items():
            if (kind := "labels" if name.endswith("labels") else name) in READINGS:
                # A taxonomy gives the whole path to each choice.
                region["said"][kind] += [text(many(word)[-1]) for word in many(words)]
    return regions


def _data(task: Json) -> dict[Any, Any]:
    return task.get("data", task)


def _is_image(value: Any) -> bool:
    return isinstance(value, str) and value.partition("?")[0].lower().endswith(SUFFIXES)


def _references(task: Json, index: int | None) -> list[Any]:
    """All that may name the image. `index` counts within a list of images."""
    values = [_data(task).get("image"), task.get("file_upload"), *_data(task).values()]
    names = values if index is None else [name for value in values for name in many(value)[index : index + 1]]
    return [name for name in names if isinstance(name, str) and ("." in name or name in values[:2])]


def _page(document: Document, task: Json, references: list[Any], regions: list[Json]) -> PageRecord:
    sized = next((region for region in regions if region.get("original_width")), {})
    size = sized.get("original_width", 100), sized.get("original_height", 100)
    try:
        page = document.page(references, *size, len(regions))
    except Refusal as refusal:
        raise Refusal(f"{next(filter(None, references), 'its image')!s:.200}: {refusal}") from None
    page.elastic = True
    ours = (task.get("meta") or {}).get("glyphlab", {})
    take_page_details(page, ours)
    document.collection.synthetic |= ours.get("synthetic") is True
    document.collection.signs += [SignRecord(*map(text, sign)) for sign in ours.get("signs", [])]
    return page


def _glyph(document: Document, page: PageRecord, result: Json) -> GlyphRecord:
    kinds, meta = [kind for kind in READINGS if result["said"][kind]], result.get("meta") or {}
    label, *others = dict.fromkeys(result["said"][kinds[0]]) if kinds else [""]
    glyph = labelled(label, *_region(result, page.size or (100, 100)))
    glyph.alternative = " ".join(others)[:200]
    glyph.maker = f"Label Studio, {text(result.get('origin', 'manual'))[:50]}"
    glyph.certainty = document.certainty(result.get("score"))
    remarks = {key: key in result["value"] for key in ("number", "rating", "datetime")} | {"meta": meta.get("text")}
    document.leave_out_fields(dict.fromkeys(kinds[1:], True) | remarks)
    return with_details(glyph, page, meta.get("glyphlab"))


def _region(result: Json, size: tuple[int, int]) -> tuple[Region, str]:
    value, scale = result["value"], np.divide(size, 100)
    if "rle" in value:
        return _brush(value["rle"], result["original_width"], result["original_height"], size), "polygon"
    if "points" in value:
        # Rounded, so that percentages give back the very pixels that they were made from.
        return shapes.polygon((shapes.numbers(value["points"]).reshape(-1, 2) * scale).round(6)), "polygon"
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
