"""Class folders: `SIGN/image`, with or without `train/` and `test/` above. Each image is one glyph."""

import io
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from annotation.formats.details import KEYS, details_of
from annotation.formats.exports import Export, save_csv, save_picture
from annotation.formats.masks import pixels_in_each
from annotation.formats.records import CITATION, Collection, GlyphRecord, PageRecord, SignRecord, text
from annotation.formats.splits import side_named, side_of
from annotation.geometry import Box
from annotation.images import FORMATS, small_png

NAME = "class folders"
COLUMNS = ("page", *CITATION, "position", *KEYS, "link")


def read(images: list[str], signs: dict[str, SignRecord], collection: Collection) -> bool:
    """Adds a page for each image, and returns whether their folders name signs. `signs` is a stated list of those."""
    folders_of = {name: name.split("/")[:-1] for name in images}
    parents = {folders[-1] for folders in folders_of.values() if folders}
    # One folder of scans, or only train/ and test/, names no signs.
    labelled = bool(parents & signs.keys()) or (len(parents) > 1 and not all(map(side_named, parents)))
    for name, folders in folders_of.items():
        if labelled and folders:
            sign = signs.get(folders[-1]) or SignRecord(text(folders[-1]))
            glyph = GlyphRecord(sign.code, None, "box", catalog=sign.catalog)
            collection.pages.append(PageRecord(name, side_of(folders[:-1]), glyphs=[glyph]))
        else:
            collection.pages.append(PageRecord(name, side_of(folders)))
    return labelled


def write(export: Export, folder: Path, masked: bool = False) -> None:
    """`glyphs.csv` says where each picture is from. Masked ones are white outside the outline."""
    names = export.sign_folders(folder)

    def rows() -> Iterator[list[Any]]:
        for page in export.pages():
            data, whole, image = export.read(page.stored), Box(0, 0, *page.size or (0, 0)), None
            glyphs, regions, boxes = export.boxed(page)
            masks = pixels_in_each(regions, boxes) if masked else repeat(None)
            for glyph, box, inside in zip(glyphs, boxes, masks, strict=False):
                within = f"{page.split}/{names[glyph.catalog, glyph.sign]}".lstrip("/")
                if box == whole and (glyph.shape == "box" or not masked):
                    file, content = f"{within}/{glyph.number}.{page.file.rpartition('.')[2]}", data
                else:
                    image = image or Image.open(io.BytesIO(data), formats=FORMATS)
                    pixels = np.array(image.crop(box.corners))
                    if inside is not None:
                        pixels |= (~inside * np.uint8(255)).reshape(*inside.shape, *[1] * (pixels.ndim - 2))
                    file, content = f"{within}/{glyph.number}.png", small_png(pixels)
                save_picture(f"{folder}/{file}", content)
                details = details_of(glyph, page, export.links) | page.citation | {"page": page.file}
                yield [file, glyph.sign, *box, *map(details.get, COLUMNS)]

    save_csv(folder / "glyphs.csv", ["picture", "sign", *Box._fields, *COLUMNS], rows())
