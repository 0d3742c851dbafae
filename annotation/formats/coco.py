"""COCO: polygons, boxes, and masks in either kind of run-length encoding."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
import shapely

from annotation.formats.masks import decode_runs, trace
from annotation.formats.records import Collection, GlyphRecord, PageRecord
from annotation.formats.sources import Source
from annotation.formats.splits import side_named, side_of
from annotation.geometry import Region, combine
from glyphlab.errors import Refusal

Json = dict[str, Any]
MAX_VERTICES = 100_000
MALFORMED = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("images"), list)


def read(source: Source, name: str, document: Json, collection: Collection) -> None:
    def attempt(section: str, read_entry: Any) -> None:
        entries = document.get(section) or []
        for number, entry in enumerate(entries if isinstance(entries, list) else [entries], start=1):
            try:
                read_entry(entry)
            except (Refusal, *MALFORMED) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                label = (
                    entry.get("file_name") or f"id {entry.get('id')}" if isinstance(entry, dict) else "not an object"
                )
                collection.problems.append(f"{name}, entry {number} of {section} ({label}): {cause}.")

    signs: dict[str, str] = {}
    pages: dict[str, PageRecord | None] = {}
    named_sides = {side_named(word) for word in re.split(r"[\W_]+", name.rpartition("/")[2])} - {""}
    file_side = named_sides.pop() if len(named_sides) == 1 else side_of(name.split("/")[:-1])

    def category(entry: Json) -> None:
        signs[str(entry["id"])] = normalize("NFC", str(entry["name"])).strip()

    def image(entry: Json) -> None:
        if str(entry["id"]) in pages:
            pages[str(entry["id"])] = None  # there is no telling which image its annotations mean
            raise Refusal("another image has the same id, so the annotations of both are left out")
        pages[str(entry["id"])] = None
        file = source.find_image(entry["file_name"], name, lambda found: side_of(found.split("/")[:-1]) == file_side)
        size = int(entry.get("width") or 0), int(entry.get("height") or 0)
        page = PageRecord(file, file_side or side_of(file.split("/")[:-1]), size if min(size) > 0 else None)
        pages[str(entry["id"])] = page
        collection.pages.append(page)

    def annotation(entry: Json) -> None:
        if str(entry["image_id"]) not in pages:
            raise Refusal(f"no image has the id {entry['image_id']}")
        if str(entry["category_id"]) not in signs:
            raise Refusal(f"no category has the id {entry['category_id']}")
        if page := pages[str(entry["image_id"])]:
            page.glyphs.append(GlyphRecord(signs[str(entry["category_id"])], *_region(entry)))
        else:
            orphans.append(entry)

    orphans: list[Json] = []
    before = len(collection.pages)
    attempt("categories", category)
    attempt("images", image)
    attempt("annotations", annotation)
    if orphans:
        collection.problems.append(f"{name}: {len(orphans):,} annotations are left out with their images.")
    used = {glyph.sign for page in collection.pages[before:] for glyph in page.glyphs}
    if unused := sorted(set(signs.values()) - used):
        examples = ", ".join(unused[:8]) + (", …" if len(unused) > 8 else "")
        collection.notes.append(f"{name}: {len(unused):,} categories have no glyph and are left out ({examples}).")


def _region(entry: Json) -> tuple[Region, str]:
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict):
        return trace(decode_runs(segmentation["counts"], *segmentation["size"])), "polygon"
    if segmentation and any(segmentation):
        rings = segmentation if isinstance(segmentation[0], list) else [segmentation]
        region = combine((_numbers(ring).reshape(-1, 2), False) for ring in rings)
        if region.area or not entry.get("bbox"):
            return region, "polygon"
    left, top, width, height = _numbers(entry["bbox"])
    if width <= 0 or height <= 0:
        raise Refusal("its box has no area")
    return shapely.box(left, top, left + width, top + height), "box"


def _numbers(values: Any) -> np.ndarray:
    numbers = np.asarray(values, float)
    if numbers.size > 2 * MAX_VERTICES:
        raise Refusal(f"it has more than {MAX_VERTICES:,} vertices")
    if not (np.abs(numbers) < 1e9).all():
        raise Refusal("a coordinate is not a usable number")
    return numbers
