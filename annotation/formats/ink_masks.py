"""Ink masks as PNG, in a folder named `masks` (or `truth`, `gt`, `ink`) beside the images.

`masks/PAGE.png` is all of a page's ink. `masks/SIGN/PAGE.png` and `masks/PAGE/SIGN/any.png` are one glyph's. A mask is
the size of its page, unless its name ends in `@LEFT,TOP`.
"""

import json
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageChops

from annotation.flattening import MOST_LABELS
from annotation.formats.details import details_of, with_details
from annotation.formats.documents import parse_json
from annotation.formats.exports import Export
from annotation.formats.masks import pixels_in, pixels_in_each, trace
from annotation.formats.pictures import Pictures, PictureWriter, small_png
from annotation.formats.records import Collection, GlyphRecord, Json, PageRecord, SignRecord, text
from annotation.formats.shapes import from_wkt
from annotation.formats.sources import Source, stem
from annotation.formats.splits import side_named, side_of_file
from annotation.geometry import Box, Region, all_to_wkt
from annotation.images import admit
from glyphlab.errors import Refusal

NAME = "ink masks"
FOLDER = re.compile(r"(?:^|/)(?:masks?|labels|truth|gt(?:[_-]images)?|ground.?truth|ink)/", re.I)
ENDING = re.compile(r"[_.-](mask|(est)?gt\d?|ink)$", re.I)
PHOTOGRAPH_OF_A_SIGN = re.compile(r"(?:^|/)(?:mask|truth|gt|ink)/[^/]+\.jpe?g$", re.I)


def masks_among(images: list[str]) -> list[str]:
    """None unless one belongs to another image, since “mask” may also be the name of a sign."""
    folders = {_below(name)[0] for name in images if _below(name)}  # a page may be called “leaf_gt”
    named = (n for n in images if FOLDER.search(n) or (ENDING.search(stem(n)) and stem(n) not in folders))
    masks = [name for name in named if not PHOTOGRAPH_OF_A_SIGN.search(name)]
    others = {stem(name) for name in set(images) - set(masks)} if masks else set()
    owned = [name for name in masks if others & set(_parts(name, others))]
    return masks if len(owned) * 2 > len(masks) else []


def _below(name: str) -> list[str]:
    """The folders below the masks' own."""
    return FOLDER.split(name, maxsplit=1)[1].split("/")[:-1] if FOLDER.search(name) else []


def _parts(name: str, pages: set[str]) -> list[str]:
    """Its folders, then the file's name. `train` or `test` is left out, unless a page is called so."""
    below = _below(name)
    return [*below[bool(below and side_named(below[0]) and below[0] not in pages) :], ENDING.sub("", stem(name))]


def admit_mask(data: bytes) -> Image.Image:
    """On grey, as both white and black are painted on transparent layers."""
    return admit(data, ground="grey").image


def ink_in(image: Image.Image) -> np.ndarray:
    """All that differs from the colour of the border, so that either polarity works, and labels of several colours."""
    width, height = image.size
    edges = (0, 0, width, 1), (0, height - 1, width, height), (0, 0, 1, height), (width - 1, 0, width, height)
    border = np.concatenate([np.asarray(image.crop(edge)).reshape(-1, len(image.getbands())) for edge in edges])
    colours, counts = np.unique(border, axis=0, return_counts=True)
    ground = Image.new(image.mode, image.size, tuple(colours[counts.argmax()].tolist()))
    distance = np.asarray(reduce(ImageChops.lighter, ImageChops.difference(image, ground).split()))
    if (peak := distance.max()) < 64:  # labels that are numbered 1, 2, 3
        return distance > 0
    return distance > peak // (8 if image.getcolors(MOST_LABELS) else 2)  # more colours mean soft edges


def read(source: Source, masks: list[str], signs: dict[str, SignRecord], collection: Collection) -> None:
    images = Source({name: source.files[name] for name in source.files.keys() - set(masks)})
    pages: dict[str, PageRecord] = {}
    stems = set(map(stem, images.files))
    for name in masks:
        with collection.attempt(name):
            parts = _parts(name, stems)
            try:  # PAGE/SIGN/any.png or PAGE/SIGN.png
                file, folder = images.find_image([f"{parts[0]}.png" if parts[1:] else ""], name), parts[1]
            except Refusal:
                file = images.find_image(["/".join(parts) + ".png"], name, side_of_file(name))
                folder = parts[-2] if parts[1:] else ""
            if not (page := pages.get(file)):
                page = pages[file] = PageRecord(file, side_of_file(file))
                collection.pages.append(page)
            if folder:
                page.glyphs.append(_glyph(source.read(name), parts[-1], signs.get(folder) or SignRecord(folder), page))
            elif page.ink:
                raise Refusal(f"it is left out, as {file} has a mask already: {page.ink}")
            else:
                page.ink = name


def _glyph(data: bytes, name: str, sign: SignRecord, page: PageRecord) -> GlyphRecord:
    image = admit_mask(data)
    ours = parse_json(image.info["glyphlab"].encode()) if "glyphlab" in image.info else {}
    if corner := re.search(r"@(\d{1,6}),(\d{1,6})$", name):  # cut to fit, so the border says nothing: black is ink
        box, pixels = Box(int(corner[1]), int(corner[2]), *image.size), np.asarray(image.convert("L")) < 128
    else:
        box, pixels, page.size = Box(0, 0, *image.size), ink_in(image), image.size
    exact = from_wkt(ours["outline"]) if "outline" in ours else None
    unedited = exact is not None and _draws(exact, pixels, box)
    region = exact if unedited else trace(pixels, box.left, box.top)
    return with_details(GlyphRecord(text(sign.code), region, "ink", catalog=sign.catalog), page, ours)


def _draws(region: Region, pixels: np.ndarray, box: Box) -> bool:
    """A pixel whose centre lies on the outline itself may have either colour."""
    rows, columns = np.nonzero(pixels_in(region, box) != pixels)
    shapely.prepare(outline := region.boundary)
    return bool(shapely.dwithin(outline, shapely.points(columns + box.left + 0.5, rows + box.top + 0.5), 1e-6).all())


def write(export: Export, folder: Path) -> None:
    names = export.sign_folders(folder)
    (folder / "masks").mkdir()
    with PictureWriter(export, folder) as writer:
        for page in export.pages(folder, "images/"):
            if page.ink:
                (folder / "masks" / f"{stem(page.file)}.png").write_bytes(export.read(page.ink))
            of_page, masks = f"masks/{stem(page.file)}", []
            for glyph, region, box in export.boxed(page):
                file = f"{of_page}/{names[glyph.catalog, glyph.sign]}/{glyph.number}@{box.left},{box.top}.png"
                masks.append((file, box, region, details_of(glyph, page, export.links)))
            if masks:
                files, boxes, regions, details = zip(*masks, strict=True)
                writer.make(_paint, files, boxes, shapely.to_wkb(regions), details)


def _paint(files: Sequence[str], boxes: Sequence[Box], outlines: Sequence[bytes], details: Sequence[Json]) -> Pictures:
    regions = shapely.from_wkb(outlines)
    exact = all_to_wkt(regions)
    for file, outline, about, inside in zip(files, exact, details, pixels_in_each(regions, boxes), strict=True):
        # Pixels would blur a small glyph, so its exact outline goes along as a comment.
        yield file, small_png(~inside, json.dumps(about | {"outline": outline}).encode())
