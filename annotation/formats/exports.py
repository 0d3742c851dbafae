"""What a writer is given: a project's pages, one at a time, and names that any file system takes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotation.formats.records import GlyphRecord, PageRecord, SignRecord
from annotation.geometry import Box, Region, box_round
from glyphlab.tables import write_csv

RESERVED = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d|__macosx|thumbs\.db|desktop\.ini)(\.|$)|[.~]|$)", re.I)


def without_image_suffix(name: str) -> str:
    """And without its folders. The suffix may stand inside, as in “scan.pdf, page 2”."""
    return re.sub(r"(?i)\.(jpe?g|png|tiff?|webp|bmp|gif|pdf)\b", "", name.rpartition("/")[2])


class Names:
    """Safe on Windows, and distinct even where letter case is ignored."""

    def __init__(self) -> None:
        self.taken: Counter[str] = Counter()

    def new(self, wish: str) -> str:
        safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]|[. ]$', "_", wish.encode()[:150].decode(errors="ignore"))
        name = safe = RESERVED.sub("_", safe)
        while self.taken[name.casefold()]:
            self.taken[safe.casefold()] += 1
            name = f"{safe}~{self.taken[safe.casefold()]}"
        self.taken[name.casefold()] += 1
        return name


@dataclass
class Export:
    description: str  # says so where pages are synthetic or participants simulated
    synthetic: bool
    links: str  # a glyph's permanent link is this, its number and a slash
    signs: list[SignRecord]
    records: Iterable[PageRecord]
    read: Callable[[str], bytes]  # a stored file
    published_at: str = ""
    pack: Callable[[str, bytes], None] | None = None  # for a zip: takes a named picture, which then needs no file
    glyphs: int = 0  # written so far
    left_out: Counter[str] = field(default_factory=Counter)

    def pages(self, folder: Path | None = None, within: str = "", keeps_text: bool = False) -> Iterator[PageRecord]:
        """With a folder, each page's image is written there."""
        if folder:
            (folder / within).mkdir(exist_ok=True)
        for page in self.records:
            if folder:
                (folder / within / page.file).write_bytes(self.read(page.stored))
            if page.texts and not keeps_text:
                self.left_out["text regions, which PAGE XML can hold"] += len(page.texts)
            yield page

    def outlined(self, page: PageRecord, keeps_transcribed: bool = False) -> Iterator[tuple[GlyphRecord, Region]]:
        for glyph in page.glyphs:
            if glyph.region is not None or keeps_transcribed:
                self.glyphs += 1
            else:
                self.left_out["glyphs that have no outline yet"] += 1
            if glyph.region is not None:
                yield glyph, glyph.region

    def boxed(self, page: PageRecord) -> Iterator[tuple[GlyphRecord, Region, Box]]:
        whole = Box(0, 0, *page.size or (0, 0))
        return ((glyph, region, box_round(region, whole)) for glyph, region in self.outlined(page))

    def sign_folders(self, folder: Path) -> dict[tuple[str, str], str]:
        """A folder's name for each sign. `signs.csv` says which is which, as not every code can be a name."""
        names = Names()
        folders = {(sign.catalog, sign.code): names.new(sign.code) for sign in self.signs}
        rows = ((folders[s.catalog, s.code], s.code, s.catalog, s.name, s.diagnostic_parts) for s in self.signs)
        save_csv(folder / "signs.csv", ["folder", "sign", "catalog", "name", "diagnostic_parts"], rows)
        return folders


def save_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the byte-order mark
        write_csv(file, header, rows)
