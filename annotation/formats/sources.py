"""A zip, a folder or a single file, seen as a set of named files. Nothing outside it can be named."""

import lzma
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO
from unicodedata import normalize
from urllib.parse import unquote

from annotation.images import SUFFIXES
from glyphlab.errors import Refusal

MAX_FILES = 2_000_000
MAX_FILE_BYTES = 2 * 10**9
MAX_TOTAL_BYTES = 100 * 10**9
CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Source:
    files: Mapping[str, Callable[[], bytes]]  # by name, with forward slashes
    chosen: str = ""  # the one file that was asked for. The others only supply its images

    def read(self, name: str) -> bytes:
        try:
            return self.files[name]()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise Refusal(f"it cannot be read ({error})") from error

    def with_suffix(self, *suffixes: str) -> list[str]:
        return [
            name for name in ([self.chosen] if self.chosen else sorted(self.files)) if name.lower().endswith(suffixes)
        ]

    @cached_property
    def _images_by_base_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.files:
            if name.lower().endswith(SUFFIXES):
                index[name.rpartition("/")[2].casefold()].append(name)
        return index

    def find_image(self, reference: str, named_in: str, hint: Callable[[str], bool]) -> str:
        """The image that a file means, though it may have moved. Of namesakes, the one that fits the path best."""
        wanted = _clean(reference).split("/")
        index = self._images_by_base_name
        candidates = index.get(wanted[-1].casefold()) or index.get(unquote(wanted[-1]).casefold(), [])
        if not candidates:
            raise Refusal("there is no such image")

        def fit(name: str) -> tuple[int, int, bool]:
            parts = name.split("/")
            return _shared(parts[::-1], wanted[::-1]), _shared(parts, named_in.split("/")), hint(name)

        best, *others = sorted(candidates, key=fit, reverse=True)
        if others and fit(others[0]) == fit(best):
            raise Refusal(f"it could be {best} or {others[0]}")
        return best


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _clean(name: str) -> str:
    return normalize("NFC", name.replace("\\", "/").encode(errors="replace").decode())


def _wanted(name: str) -> bool:
    hidden = (part.startswith(".") and part not in (".", "..") for part in name.split("/"))
    return not any(hidden) and not any(part.casefold() in CLUTTER for part in name.split("/"))


@contextmanager
def open_path(path: Path) -> Iterator[Source]:
    if not path.exists():
        raise Refusal(f"There is no file or folder {path}.")
    if path.is_dir():
        yield Source(_folder(path))
    elif path.suffix.lower() == ".json":
        # COCO's own layout has the images beside the annotations folder.
        root = path.resolve().parents[1 if path.resolve().parent.name == "annotations" else 0]
        yield Source(_folder(root), _clean(path.resolve().relative_to(root).as_posix()))
    else:
        with path.open("rb") as file, open_file(file, path.name) as source:
            yield source


@contextmanager
def open_file(file: IO[bytes], name: str) -> Iterator[Source]:
    if name.lower().endswith((*SUFFIXES, ".json")):
        yield Source({_clean(name): file.read})
        return
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise Refusal(f"{name} is not a zip file, or it is damaged.") from error
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        _check_limits({entry.filename: entry.file_size for entry in entries})
        readers = {_clean(entry.filename): partial(archive.read, entry) for entry in entries}
        yield Source({name: reader for name, reader in readers.items() if _wanted(name)})


def _folder(root: Path) -> dict[str, Callable[[], bytes]]:
    paths = {_clean(path.relative_to(root).as_posix()): path for path in root.rglob("*") if path.is_file()}
    paths = {name: path for name, path in paths.items() if _wanted(name)}
    return {name: path.read_bytes for name, path in paths.items()}


def _check_limits(sizes: dict[str, int]) -> None:
    if len(sizes) > MAX_FILES:
        raise Refusal(f"The zip holds more than {MAX_FILES:,} files, which is the limit.")
    if sum(sizes.values()) > MAX_TOTAL_BYTES:
        raise Refusal(f"The zip unpacks to more than {MAX_TOTAL_BYTES // 10**9} GB, which is the limit.")
    for name, size in sizes.items():
        if size > MAX_FILE_BYTES:
            raise Refusal(f"{name} unpacks to more than {MAX_FILE_BYTES // 10**9} GB, the limit for one file.")
