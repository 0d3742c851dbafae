"""COCO: polygons, boxes, and masks in either kind of run-length encoding."""

from array import array
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
import shapely

from annotation.formats import shapes
from annotation.formats.details import details_of, page_details, take_page_details, with_details
from annotation.formats.documents import Document, labelled
from annotation.formats.exports import Export
from annotation.formats.fitting import fitting
from annotation.formats.masks import rows_of_runs, trace, unpack_counts
from annotation.formats.records import MALFORMED, Json, PageRecord, SignRecord, text
from annotation.geometry import Region, repair
from glyphlab.errors import Refusal

NAME = "COCO"
IMAGE_NAMES = ("file_name", "filename", "path", "coco_url", "url")
# Those of an annotation that are read, or that say nothing more. Any other is named in the report.
FIELDS = {"id", "image_id", "category_id", "segmentation", "bbox", "isbbox", "score", "attributes", "glyphlab"}
FIELDS |= {"area", "iscrowd", "keypoints", "num_keypoints", "color", "width", "height", "bbox_mode"}
BY_CORNERS = 0  # a `bbox_mode` of Detectron


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("images"), list)


def packed(entry: Json) -> Json:
    """Called as a file is parsed. A polygon's numbers take a quarter of the memory in an array."""
    if type(rings := entry.get("segmentation")) is list and "image_id" in entry:
        with suppress(TypeError, OverflowError):
            entry["segmentation"] = [array("d", ring) for ring in rings]
    return entry


def _key(identifier: Any) -> str:
    """One file may write the same id as 1, "1" and 1.0."""
    return str(int(identifier) if type(identifier) is float and identifier.is_integer() else identifier)


def read(document: Document) -> None:
    content, collection = document.content, document.collection

    def each(section: str, read_entry: Callable[[Json], None]) -> None:
        entries = content.get(section) or []
        entries = entries if isinstance(entries, list) else [entries]
        for index, entry in enumerate(entries):
            entries[index] = None  # so that a large file is not held twice
            try:
                read_entry(entry)
            except (Refusal, *MALFORMED) as error:
                label = entry.get("file_name") or f"id {entry.get('id')}" if isinstance(entry, dict) else "no object"
                collection.fault(f"{document.name}, entry {index + 1} of {section} ({label})", error)

    signs: dict[str, SignRecord] = {}
    licences: dict[str, str] = {}
    pages: dict[str, PageRecord | None] = {}
    files: dict[str, Any] = {}
    used = set()

    def licence(entry: Json) -> None:
        licences[_key(entry.get("id"))] = text(f"{entry.get('name') or ''} {entry.get('url') or ''}")

    def category(entry: Json) -> None:
        ours = entry.get("glyphlab", {})
        words = (text(ours.get(key)) for key in ("catalog", "name", "diagnostic_parts"))
        sign = SignRecord(text(entry["name"]), *words)
        if (first := signs.setdefault(_key(entry["id"]), sign)) != sign:
            signs[_key(entry["id"])] = SignRecord("")
            raise Refusal(f"“{first.code}” has the same id as “{sign.code}”, so their glyphs are left without a label")
        if "glyphlab" in entry:
            collection.signs.append(sign)
            used.add(sign)

    def image(entry: Json) -> None:
        key, references = _key(entry["id"]), [entry.get(name) for name in IMAGE_NAMES]
        if key in files and files[key] == references:  # files that were joined repeat their images
            return
        repeated, files[key], pages[key] = key in files, references, None
        if repeated:  # there is no telling which image its annotations mean
            raise Refusal("another image has the same id, so the annotations of both are left out")
        pages[key] = page = document.page(references, entry.get("width"), entry.get("height"))
        if rights := licences.get(_key(entry.get("license"))):
            page.citation["rights"] = rights
        take_page_details(page, entry.get("glyphlab"))

    def annotation(entry: Json) -> None:
        if (image_key := _key(entry["image_id"])) not in pages:
            raise Refusal(f"no image has the id {image_key}")
        key = entry.get("category_id")  # VIA writes none for a shape without a label
        if not (sign := SignRecord("") if key is None else signs.get(_key(key))):
            raise Refusal(f"no category has the id {key}")
        used.add(sign)
        if not (page := pages[image_key]):
            return document.leave_out("annotations of images that were not found")
        if "segments_info" in entry:
            return document.leave_out("panoptic segments. Export them as instances", len(entry["segments_info"]))
        glyph = labelled(sign.code, *_region(entry, page))
        glyph.catalog, glyph.certainty = sign.catalog, document.certainty(entry.get("score"))
        page.glyphs.append(with_details(glyph, page, entry.get("glyphlab")))
        if not FIELDS.issuperset(entry):
            document.leave_out_fields({key: value for key, value in entry.items() if key not in FIELDS})
        if attributes := entry.get("attributes"):
            named = attributes if isinstance(attributes, dict) else {"attributes": attributes}
            document.leave_out_fields({key: value for key, value in named.items() if key != "rotation"})
        return document.leave_out("sets of key points", bool(entry.get("keypoints")))

    each("licenses", licence)
    each("categories", category)
    each("images", image)
    each("annotations", annotation)
    if "annotations" not in content:
        collection.notes.append(f"{document.name} lists images, but has no list named annotations.")
    collection.synthetic |= isinstance(content.get("info"), dict) and content["info"].get("synthetic") is True
    if unused := sorted(sign.code for sign in set(signs.values()) - used if sign.code):
        examples = ", ".join(unused[:8]) + (", …" if len(unused) > 8 else "")
        collection.notes.append(
            f"{document.name}: {len(unused):,} categories have no glyph and are left out ({examples})."
        )


def _region(entry: Json, page: PageRecord) -> tuple[Region, str]:
    segmentation = entry.get("segmentation")
    if segmentation and isinstance(segmentation, dict):
        return _mask(segmentation, page), "polygon"
    if isinstance(segmentation, list) and any(segmentation):
        if isinstance(segmentation[0], dict):
            return shapes.union(_mask(piece, page) for piece in segmentation), "polygon"
        # Some tools leave out the list round a single polygon, and some give its points as pairs.
        single = not isinstance(segmentation[0], list | array) or all(len(ring) == 2 for ring in segmentation)
        region = shapes.union(map(shapes.polygon, [segmentation] if single else segmentation))
        if not region.is_empty or not entry.get("bbox"):
            return region, "box" if entry.get("isbbox") and region.equals(region.envelope) else "polygon"
    sides = entry["bbox"]
    if entry.get("bbox_mode") == BY_CORNERS:
        left, top, right, bottom = shapes.numbers(sides)
        sides = left, top, right - left, bottom - top
    box = shapes.rectangle(*sides)
    if isinstance(attributes := entry.get("attributes"), dict) and attributes.get("rotation"):  # CVAT's turned box
        return shapes.turned(box, attributes["rotation"]), "polygon"
    return box, "box"


def _mask(runs: Json, page: PageRecord) -> Region:
    """It covers the whole image, though a model may have made it at another size."""
    counts, (height, width) = runs["counts"], map(int, runs["size"])
    columns, left = rows_of_runs(unpack_counts(counts) if isinstance(counts, str) else counts, height, width)
    page.size = page.size or (width, height)
    region, move = trace(columns.T, left), fitting((width, height), page.size, orientation=1)
    return repair(move(region)) if move else region


def write(export: Export, folder: Path) -> None:
    ids = {(sign.catalog, sign.code): number for number, sign in enumerate(export.signs, start=1)}
    images: list[Json] = []
    with (folder / "annotations.json").open("wb") as file:
        file.write(b'{"annotations":[')
        separator = b"\n"
        for page in export.pages(folder, "images/"):
            width, height = page.size or (0, 0)
            image = {"id": len(images) + 1, "file_name": f"images/{page.file}", "width": width, "height": height}
            images.append(image | {"glyphlab": page_details(page, export.links)})
            for glyph, region in export.outlined(page, keeps_transcribed=True):
                left, top, right, bottom = region.bounds
                pieces = [region] if isinstance(region, shapely.Polygon) else region.geoms
                entry = {
                    "id": glyph.number,
                    "image_id": len(images),
                    "category_id": ids[glyph.catalog, glyph.sign],
                    "segmentation": [shapes.one_ring(piece).ravel() for piece in pieces],
                    "area": region.area,
                    "bbox": [left, top, right - left, bottom - top],
                    "iscrowd": 0,
                    "glyphlab": details_of(glyph, page, export.links),
                }
                file.write(separator + orjson.dumps(entry, option=orjson.OPT_SERIALIZE_NUMPY))
                separator = b",\n"
        categories = [
            {"id": number, "name": sign.code, "supercategory": sign.catalog, "glyphlab": sign}
            for number, sign in enumerate(export.signs, start=1)
        ]
        info = {"description": export.description, "synthetic": export.synthetic}
        rest = {"info": info, "licenses": [], "categories": categories, "images": images}
        file.write(b"\n]," + orjson.dumps(rest)[1:])
