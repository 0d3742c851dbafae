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
from annotation.formats.masks import rows_of_runs, trace, unpack_counts
from annotation.formats.records import MALFORMED, Json, PageRecord, SignRecord, text
from annotation.geometry import Region
from glyphlab.errors import Refusal

NAME = "COCO"


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("images"), list)


def packed(entry: Json) -> Json:
    """Called as a file is parsed. A polygon's numbers take a quarter of the memory in an array."""
    if type(rings := entry.get("segmentation")) is list and "image_id" in entry:
        with suppress(TypeError, OverflowError):
            entry["segmentation"] = [array("d", ring) for ring in rings]
    return entry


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
    used = set()

    def licence(entry: Json) -> None:
        licences[str(entry.get("id"))] = text(f"{entry.get('name') or ''} {entry.get('url') or ''}")

    def category(entry: Json) -> None:
        ours = entry.get("glyphlab", {})
        words = (text(ours.get(key)) for key in ("catalog", "name", "diagnostic_parts"))
        signs[str(entry["id"])] = sign = SignRecord(text(entry["name"]), *words)
        if "glyphlab" in entry:
            collection.signs.append(sign)
            used.add(sign)

    def image(entry: Json) -> None:
        repeated, pages[str(entry["id"])] = str(entry["id"]) in pages, None
        if repeated:  # there is no telling which image its annotations mean
            raise Refusal("another image has the same id, so the annotations of both are left out")
        references = [entry.get(key) for key in ("file_name", "path", "coco_url", "url")]
        pages[str(entry["id"])] = page = document.page(references, entry.get("width"), entry.get("height"))
        if rights := licences.get(str(entry.get("license"))):
            page.citation["rights"] = rights
        take_page_details(page, entry.get("glyphlab"))

    def annotation(entry: Json) -> None:
        if str(entry["image_id"]) not in pages:
            raise Refusal(f"no image has the id {entry['image_id']}")
        key = entry.get("category_id")  # VIA writes none for a shape without a label
        if not (sign := SignRecord("") if key is None else signs.get(str(key))):
            raise Refusal(f"no category has the id {key}")
        used.add(sign)
        if not (page := pages[str(entry["image_id"])]):
            return document.leave_out("annotations of images that were not found")
        glyph = labelled(sign.code, *_region(entry))
        glyph.catalog = sign.catalog
        if 0 <= (score := entry.get("score") or -1) <= 1:
            glyph.certainty = score
        page.glyphs.append(with_details(glyph, page, entry.get("glyphlab")))
        if attributes := entry.get("attributes"):
            named = attributes if isinstance(attributes, dict) else {"attributes": attributes}
            document.leave_out_fields({key: value for key, value in named.items() if key != "rotation"})
        return document.leave_out("sets of key points", bool(entry.get("keypoints")))

    each("licenses", licence)
    each("categories", category)
    each("images", image)
    each("annotations", annotation)
    collection.synthetic |= isinstance(content.get("info"), dict) and content["info"].get("synthetic") is True
    if unused := sorted(sign.code for sign in set(signs.values()) - used):
        examples = ", ".join(unused[:8]) + (", …" if len(unused) > 8 else "")
        collection.notes.append(
            f"{document.name}: {len(unused):,} categories have no glyph and are left out ({examples})."
        )


def _region(entry: Json) -> tuple[Region, str]:
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict):
        counts = segmentation["counts"]
        counts = unpack_counts(counts) if isinstance(counts, str) else counts
        columns, left = rows_of_runs(counts, *map(int, segmentation["size"]))
        return trace(columns.T, left), "polygon"
    if segmentation and any(segmentation):
        # Some tools leave out the list round a single polygon, and some give its points as pairs.
        single = not isinstance(segmentation[0], list | array) or all(len(ring) == 2 for ring in segmentation)
        region = shapes.union(map(shapes.polygon, [segmentation] if single else segmentation))
        if not region.is_empty or not entry.get("bbox"):
            return region, "polygon"
    box = shapes.rectangle(*entry["bbox"])
    if isinstance(attributes := entry.get("attributes"), dict) and attributes.get("rotation"):  # CVAT's turned box
        return shapes.turned(box, attributes["rotation"]), "polygon"
    return box, "box"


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
