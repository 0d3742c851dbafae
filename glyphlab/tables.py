"""Reading tables as people save them, and writing them so that users' text stays text."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from glyphlab.errors import Refusal

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

MAX_BYTES = 500_000_000
MAX_CELLS = 20_000_000
FILLED_CELL = re.compile(rb'c [^<>]{0,60}?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]{0,200}>')
FENCE = re.compile(r"```\s*\Z")  # ends a table that was copied from Markdown. The first passes for a title
HEADER_WITHIN_ROWS = 20
SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

Rows = list[tuple[int, dict[str, str]]]

csv.field_size_limit(MAX_BYTES)  # a polygon is one long cell


class NoHeader(Refusal):
    """The file may be a table, but not the one that was looked for."""


def read_table(path: Path, columns: Sequence[str]) -> Rows:
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    _check_size(path.name, path.stat().st_size)
    return parse_table(path.name, path.read_bytes(), columns)


def parse_table(name: str, data: bytes, columns: Sequence[str]) -> Rows:
    """Each row that is not empty, with its number as a spreadsheet shows it and its cells by lower-case header.

    The header is the first row that names all of `columns`, and that also settles the separator.
    """
    _check_size(name, len(data))
    try:
        for reading in _readings(name, data):
            rows = enumerate(reading, start=1)
            for _, cells in islice(rows, HEADER_WITHIN_ROWS):
                header = [re.sub(r"[\s-]+", "_", cell.strip().lstrip("#").casefold()) for cell in cells]
                if set(columns) <= set(header):
                    if twice := [column for column in header if column and header.count(column) > 1]:
                        raise Refusal(f"{name} has two columns named {twice[0]}.")
                    return [(n, _named(header, row, n, name)) for n, row in rows if "".join(row).strip()]
    except (csv.Error, CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise Refusal(f"{name} cannot be read as a table: {error}") from error
    raise NoHeader(f"{name} has no header row with the columns {', '.join(columns)}.")


def decode(name: str, data: bytes) -> str:
    """Unicode, or else Windows-1252. Other code pages cannot be told apart in a short file, so they are refused."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        if western := from_bytes(data, cp_isolation=["cp1252"], threshold=0.5).best():
            return str(western)
        raise Refusal(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.") from None


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{name} holds more than {MAX_BYTES // 10**6} MB, the limit for a table.")


def _named(header: list[str], row: list[str], number: int, name: str) -> dict[str, str]:
    if "".join(row[len(header) :]).strip():
        raise Refusal(f"{name}, row {number}: more cells than columns. Put quotes round cells that hold commas.")
    return dict.fromkeys(header, "") | {column: _text(cell) for column, cell in zip(header, row, strict=False)}


def _text(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    cell = normalize("NFC", cell.replace("\0", "").strip())
    return cell[1:] if cell[:1] == "'" and cell.lstrip("'").startswith(("=", "+", "-", "@")) else cell


def _readings(name: str, data: bytes) -> Iterator[Iterator[list[str]]]:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):  # xlsx and ods, or xls
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_workbook(name, archive)
        merges = not archive or "content.xml" not in archive.namelist()  # calamine cannot read those of an ods
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=merges)
            _check_extent(name, *sheet.end or (0, 0))
            yield _cells(sheet, merges)
    else:
        text = FENCE.sub("", decode(name, data))
        # The likeliest first, which matters where a single column is asked for.
        for separator in sorted(",;\t|", key=lambda mark: -text[:2000].count(mark)):
            yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _check_workbook(name: str, archive: zipfile.ZipFile) -> None:
    """Before it is loaded: a sheet takes memory for every cell up to its last, and one stray cell can lie far out."""
    _check_size(name, sum(entry.file_size for entry in archive.infolist()))
    for sheet in (entry for entry in archive.namelist() if "worksheets/" in entry):
        rows, columns = 0, 0
        for cell in FILLED_CELL.finditer(archive.read(sheet)):
            column = sum((letter - 64) * 26**place for place, letter in enumerate(cell[1][::-1]))
            rows, columns = max(rows, int(cell[2])), max(columns, column)
        _check_extent(name, rows, columns)


def _check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise Refusal(
            f"{name} has a sheet that reaches row {rows:,} and column {columns:,}, and the limit is {MAX_CELLS:,} "
            "cells. Look for a stray cell far from the rest."
        )


def _cells(sheet: CalamineSheet, merges: bool) -> Iterator[list[str]]:
    """A cell that is merged downwards, as a page's name beside its blocks, holds for each of its rows."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
    return ([f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)


def write_csv(file: "SupportsWrite[str]", header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_as_text, header))
    writer.writerows([_as_text(cell) if cell else cell for cell in row] for row in rows)


def _as_text(cell: Any) -> Any:
    looks_like_formula = isinstance(cell, str) and cell.lstrip("'").lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r")
    )
    return f"'{cell}" if looks_like_formula else cell
