"""Zips, a folder or single files, seen as a set of named files. Nothing outside them can be named."""

import lzma
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO
from unicodedata import normalize
from urllib.parse import unquote

from annotation.formats.splits import side_of_file
from annotation.images import SUFFIXES
from glyphlab.errors import Refusal

MAX_FILES = 1_200_000
MAX_FILE_BYTES = 10**9
MAX_TOTAL_BYTES = 100 * 10**9
MAX_SWELLING = 200  # how many times its packed size anything large may unpack to
LARGE = 50 * 10**6
CLUTTER = re.compile(r"(^|/)(\.(?!\.?/)|~\$|(__macosx|thumbs\.db|desktop\.ini)(/|$))", re.I)


@dataclass
class Source:
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)  # by name, with forward slashes
    chosen: str = ""  # the one file that was asked for. The others only supply its images
    sizes: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add(self, name: str, size: int, reader: Callable[[], bytes]) -> None:
        if CLUTTER.search(name := clean(name)):
            return
        if len(self.files) >= MAX_FILES:
            raise Refusal(f"There are more than {MAX_FILES:,} files, which is the limit.")
        if name in self.files:
            self.problems.append(f"{name}: two files have this name, and only the first is read.")
        else:
            self.files[name], self.sizes[name] = reader, size

    def read(self, name: str) -> bytes:
        if self.sizes.get(name, 0) > MAX_FILE_BYTES:
            raise Refusal(f"it is larger than {MAX_FILE_BYTES // 10**9} GB, the limit for one file")
        try:
            return self.files[name]()
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise Refusal(f"it cannot be read ({error})") from error

    def with_suffix(self, *suffixes: str) -> list[str]:
        return sorted(
            name for name in ([self.chosen] if self.chosen else self.files) if name.lower().endswith(suffixes)
        )

    @cached_property
    def _images_by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.files:
            if name.lower().endswith(SUFFIXES):
                index[stem(name).casefold()].append(name)
        return index

    @cached_property
    def _images_by_plain_stem(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = defaultdict(list)
        for name, images in self._images_by_stem.items():
            if _plain(name) != name:
                index[_plain(name)] += images
        return index

    def find_image(self, references: list[str], named_in: str, side: str = "") -> str:
        """The image that a file means, though it may have moved or been converted. References come best first."""
        for reference in filter(None, references):
            for spelling in _spellings(reference):
                if candidates := self._images_by_stem.get(stem(spelling).casefold()):
                    return _best(candidates, spelling, named_in, side)
        for spelling in (spelling for reference in filter(None, references) for spelling in _spellings(reference)):
            if candidates := self._images_by_plain_stem.get(stem(spelling).casefold()):
                return _best(candidates, spelling, named_in, side)
        raise Refusal("there is no such image. Put it in the same zip or folder")

    def image_of_size(self, size: int) -> str:
        """For an image that was renamed, where a file states its length in bytes."""
        matches = [name for name, length in self.sizes.items() if length == size and name.lower().endswith(SUFFIXES)]
        return matches[0] if len(matches) == 1 else ""


def stem(name: str) -> str:
    base = name.rpartition("/")[2]
    return base.rpartition(".")[0] if base.lower().endswith((*SUFFIXES, ".jp2", ".json", ".xml")) else base


def naturally(name: str) -> str:
    """So that page 2 comes before page 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)


def _plain(name: str) -> str:
    """As Label Studio and other sites built on Django rename an upload."""
    return re.sub(r"[^-\w.]", "", name.strip().replace(" ", "_")).casefold()


def _spellings(reference: str) -> Iterator[str]:
    yield (plain := clean(reference))
    address = re.sub(r"^.*\?d=", "", plain)  # Label Studio's local files
    yield (path := clean(unquote(re.split("[?#]", address)[0])))
    yield re.sub(
        r"(^|/)[0-9a-f]{8}(?:[0-9a-f]{24})?-(?=[^/]+$)", r"\1", path
    )  # and the prefix that it gives to uploads
    yield re.sub(r"/full/[^/]+/0/\w+\.\w+$", "", path)  # a IIIF image goes by its identifier
    yield re.sub(r"(?i)([._-](alto|page|gt))?\.(xml|json)$", "", path)  # scan.tif.xml, scan_alto.xml


def _best(candidates: list[str], wanted: str, named_in: str, side: str) -> str:
    if len(candidates) == 1:
        return candidates[0]

    def fit(name: str) -> tuple[int, ...]:
        parts = name.split("/")
        subset = len(parts) > 1 and stem(named_in).endswith(parts[-2])  # instances_SUBSET.json and images/SUBSET/
        return *likeness(name, wanted), _shared(parts, named_in.split("/")), side_of_file(name) == side, subset

    best, second, *_ = sorted(candidates, key=fit, reverse=True)
    if fit(second) == fit(best):
        raise Refusal(f"it could be {best} or {second}")
    return best


def likeness(name: str, reference: str) -> tuple[bool, bool, int]:
    """Whether the files' names agree, whether but for letter case, and how many of their innermost folders do."""
    (*folders, file), (*wanted_folders, wanted) = name.split("/"), reference.split("/")
    return file == wanted, file.casefold() == wanted.casefold(), _shared(folders[::-1], wanted_folders[::-1])


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def clean(name: str) -> str:
    return normalize("NFC", name.replace("\\", "/").replace("\0", "").encode(errors="replace").decode())


@contextmanager
def open_path(path: Path) -> Iterator[Source]:
    if not path.exists():
        raise Refusal(f"There is no file or folder {path}.")
    source, path = Source(), path.resolve()
    if path.is_dir():
        _add_folder(source, path)
    elif path.suffix.lower() in (".json", ".xml", ".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        # COCO, Transkribus and OCR-D keep the images beside the folder that holds such files.
        root = path.parents[1 if path.parent.name.lower() in ("annotations", "page", "alto", "xml") else 0]
        source.chosen = clean(path.relative_to(root).as_posix())
        _add_folder(source, root)
        source.files[source.chosen], source.problems = path.read_bytes, []
    elif path.suffix.lower() in (*SUFFIXES, ".pdf"):
        source.add(path.name, path.stat().st_size, path.read_bytes)
    else:
        with path.open("rb") as file:
            add_zip(source, file, path.name)
            yield source
        return
    yield source


def add_zip(source: Source, file: IO[bytes], name: str, folder: str = "") -> None:
    try:
        # The list of entries is counted before it is loaded, as loading is what takes the memory.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and (end[4] > MAX_FILES or end[5] > 200 * MAX_FILES):
            raise Refusal(f"{name} holds more than {MAX_FILES:,} files, which is the limit.")
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise Refusal(f"{name} is not a zip file, or it is damaged.") from error
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    total = sum(entry.file_size for entry in entries)
    if total > MAX_TOTAL_BYTES:
        raise Refusal(f"{name} unpacks to more than {MAX_TOTAL_BYTES // 10**9} GB, which is the limit.")
    if total > max(20 * LARGE, MAX_SWELLING * file.seek(0, os.SEEK_END)):
        raise Refusal(f"{name} unpacks to more than {MAX_SWELLING} times its size, which is the limit.")
    for entry in entries:
        source.add(folder + _entry_name(entry), entry.file_size, partial(_unpack, archive, entry))


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > max(LARGE, MAX_SWELLING * entry.compress_size):
        raise Refusal(f"it unpacks to more than {MAX_SWELLING} times its size, which is the limit")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Python unpacks others without a bound
        raise Refusal("it is packed in an unusual way. Make the zip with the usual method, Deflate")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Archivers on macOS and Linux write UTF-8 without saying so, and those on Windows add it in an extra field."""
    if not entry.flag_bits & 0x800 and not entry.filename.isascii():
        with suppress(UnicodeError):
            if extra := re.search(rb"up(..)\x01....", entry.extra, re.S):
                return entry.extra[extra.end() :][: int.from_bytes(extra[1], "little") - 5].decode()
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _add_folder(source: Source, root: Path) -> None:
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(root / folder))
        except OSError as error:
            source.problems.append(f"{clean(folder)}: it cannot be read ({error.strerror}).")
            continue
        for entry in entries:
            if CLUTTER.search(name := folder + entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(name + "/")
            elif entry.is_symlink() and not (entry.is_file() and Path(entry).resolve().is_relative_to(root)):
                source.problems.append(f"{clean(name)}: it is a link that leads out of the folder, or to no file.")
            elif entry.is_file():
                source.add(name, entry.stat().st_size, partial(_read, entry.path))


def _read(path: str) -> bytes:
    return Path(path).read_bytes()
