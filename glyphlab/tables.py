"""Reading tables as people save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from glyphlab.errors import Refusal

MAX_BYTES = 500_000_000
HEADER_WITHIN_ROWS = 20

csv.field_size_limit(MAX_BYTES)  # a polygon is one long cell


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its number as a spreadsheet shows it and its cells by lower-case header.

    The header is the first row that names all of `columns`, and that also settles the separator.
    """
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name} is larger than {MAX_BYTES // 10**6} MB, the limit for a table.")
    try:
        for reading in _readings(path):
            rows = enumerate(reading, start=1)
            for _, cells in islice(rows, HEADER_WITHIN_ROWS):
                header = [cell.strip().casefold() for cell in cells]
                if set(columns) <= set(header):
                    if twice := [column for column in columns if header.count(column) > 1]:
                        raise Refusal(f"{path.name} has two columns named {twice[0]}.")
                    return [(n, _named(header, row, n, path)) for n, row in rows if "".join(row).strip()]
    except (csv.Error, CalamineError) as error:
        raise Refusal(f"{path.name} cannot be read as a table: {error}") from error
    raise Refusal(f"{path.name} has no header row with the columns {', '.join(columns)}.")


def _named(header: list[str], row: list[str], number: int, path: Path) -> dict[str, str]:
    if "".join(row[len(header) :]).strip():
        raise Refusal(f"{path.name}, row {number}: more cells than columns. Put quotes round cells that hold commas.")
    return dict.fromkeys(header, "") | {name: cell.strip() for name, cell in zip(header, row, strict=False)}


def _readings(path: Path) -> Iterator[Iterator[list[str]]]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield ([f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)
    else:
        text = str(from_bytes(path.read_bytes()).best() or "")
        for separator in ",;\t|":
            yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
