"""Class folders: `SIGN/image`, with or without `train/` and `test/` above. Each image is one glyph."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image

from annotation.formats.details import KEYS, details_of
from annotation.formats.exports import Export, save_csv
from annotation.formats.masks import pixels_in_each
from annotation.formats.pictures import Pictures, PictureWriter, small_png
from annotation.formats.records import CITATION, Collection, GlyphRecord, PageRecord, SignRecord, text
from annotation.formats.splits import side_named, side_of
from annotation.geometry import Box
from annotation.images import FORMATS

NAME = "class folders"
COLUMNS = ("page", *CITATION, "position", *KEYS, "link")


def read(images: list[str], signs: dict[str, SignRecord], collection: Collection) -> bool:
    """Adds a page for each image, and returns whether their folders name signs. `signs` is a stated list of those."""
    folders_of = {name: name.split("/")[:-1] for name in images}
    parents = {folders[-1] for folders in folders_of.values() if folders}
    # One folder of scans, or only train/ and test/, names no signs.
    labelled = bool(parents & signs.keys()) or (len(parents) > 1 and not all(map(side_named, parents)))
    divided = any(side_of(folders[:-1]) for folders in folders_of.values())
    homes = defaultdict(set)
    for name, folders in folders_of.items():
        # Beside train/SIGN/, the loose images of test/ have no sign.
        loose = divided and folders and side_named(folders[-1]) and not side_of(folders[:-1])
        if labelled and folders and (not loose or folders[-1] in signs):
            sign = signs.get(folders[-1]) or SignRecord(text(folders[-1]))
            glyph = GlyphRecord(sign.code, None, "box", catalog=sign.catalog)
            collection.pages.append(PageRecord(name, side_of(folders[:-1]), glyphs=[glyph]))
            homes[folders[-1]].add(tuple(folders))
        else:
            collection.pages.append(PageRecord(name, side_of(folders)))
    if not signs:
        _note_joined_folders(homes, collection)
    return labelled


def _note_joined_folders(homes: dict[str, set[tuple[str, ...]]], collection: Collection) -> None:
    """`Greek/01` and `Latin/01` are two signs and `scribe1/ka` and `scribe2/ka` one, which only the user knows."""
    joined = []
    for paths in homes.values():
        apart = {tuple(folder for folder in path if not side_named(folder)): "/".join(path) for path in sorted(paths)}
        if len(apart) > 1:
            joined.append(" and ".join(list(apart.values())[:2]))
    if joined:
        collection.notes.append(
            f"{len(joined):,} signs each join folders of one name, such as {joined[0]}. Rename those that differ."
        )


def write(export: Export, folder: Path, masked: bool = False) -> None:
    """`glyphs.csv` says where each picture is from. Masked ones are white outside the outline."""
    names = export.sign_folders(folder)

    def rows(writer: PictureWriter) -> Iterator[list[Any]]:
        for page in export.pages():
            data, whole, cuts = export.read(page.stored), Box(0, 0, *page.size or (0, 0)), []
            for glyph, region, box in export.boxed(page):
                file = f"{page.split}/{names[glyph.catalog, glyph.sign]}/{glyph.number}.".lstrip("/")
                if box == whole and (glyph.shape == "box" or not masked):
                    file += page.file.rpartition(".")[2]
                    writer.keep([(file, data)])
                else:
                    file += "png"
                    cuts.append((file, box, region if masked else None))
                details = details_of(glyph, page, export.links) | page.citation | {"page": page.file}
                yield [file, glyph.sign, *box, *map(details.get, COLUMNS)]
            if cuts:
                files, boxes, regions = zip(*cuts, strict=True)
                writer.make(_cut_out, data, files, boxes, shapely.to_wkb(regions))

    with PictureWriter(export, folder) as writer:
        save_csv(folder / "glyphs.csv", ["picture", "sign", *Box._fields, *COLUMNS], rows(writer))


def _cut_out(page: bytes, files: Sequence[str], boxes: Sequence[Box], outlines: Sequence[bytes | None]) -> Pictures:
    image = Image.open(io.BytesIO(page), formats=FORMATS)
    masks = pixels_in_each(shapely.from_wkb(outlines), boxes) if outlines[0] else repeat(None)
    for file, box, inside in zip(files, boxes, masks, strict=False):
        pixels = np.asarray(image.crop(box.corners))
        if inside is not None:
            pixels = _on_white(pixels, inside)
        yield file, small_png(pixels)


def _on_white(pixels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    import cv2  # slow to load, and only masked exports need it

    return cv2.copyTo(pixels, inside.view(np.uint8), np.full_like(pixels, 255))
