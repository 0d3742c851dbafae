"""Writing a picture for each of very many glyphs."""

import io
import os
import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from PIL.PngImagePlugin import putchunk

from annotation.formats.exports import Export
from glyphlab.parallel import Crew

Pictures = Iterable[tuple[str, bytes]]  # with their names in the export
_UP = 2  # the PNG filter that stores each row as its difference from the one above


def small_png(pixels: np.ndarray, comment: bytes = b"") -> bytes:
    """Of booleans, grey or RGB. Pillow and OpenCV deflate with zlib, and take three to seven times as long."""
    (height, width), bilevel = pixels.shape[:2], pixels.dtype == bool
    rows = np.packbits(pixels, axis=1) if bilevel else pixels.reshape(height, -1)
    lines = np.full((height, 1 + rows.shape[1]), _UP, np.uint8)
    lines[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    putchunk(file, b"IHDR", struct.pack(">II5B", width, height, 1 if bilevel else 8, 2 * (pixels.ndim == 3), 0, 0, 0))
    if comment:
        putchunk(file, b"tEXt", b"glyphlab\0" + comment)
    putchunk(file, b"IDAT", isal_zlib.compress(lines.data, 1))
    putchunk(file, b"IEND")
    return file.getvalue()


def _save(name: str, content: bytes) -> None:
    """Makes its folder if need be. Without pathlib, which takes as long as writing a glyph's few bytes does."""
    try:
        with open(name, "wb") as file:  # noqa: PTH123
            file.write(content)
    except FileNotFoundError:
        os.makedirs(name.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
        _save(name, content)


class PictureWriter(Crew):
    """Into the export's zip if it has one, as making and removing a file for each would double the time."""

    def __init__(self, export: Export, folder: Path) -> None:
        super().__init__(self.keep)
        self._folder, self._pack = None if export.pack else str(folder), export.pack

    def keep(self, pictures: Pictures) -> None:
        for name, content in pictures:
            if self._pack:
                self._pack(name, content)
            else:
                _save(f"{self._folder}/{name}", content)

    def make(self, function: Callable[..., Pictures], *arguments: Any) -> None:
        self.do(_made, self._folder, function, *arguments)


def _made(folder: str | None, function: Callable[..., Pictures], *arguments: Any) -> Pictures:
    """Files are written by the process that makes them. Only one process can write a zip."""
    if folder is None:
        return list(function(*arguments))
    for name, content in function(*arguments):
        _save(f"{folder}/{name}", content)
    return []
