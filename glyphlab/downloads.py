"""Tables to download, in which users' text stays text."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO, Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(filename: str, content_type: str, content: bytes | str = b"") -> HttpResponse:
    disposition = content_disposition_header(True, filename)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> HttpResponse:
    response = attachment(filename, "text/csv; charset=utf-8", "\N{BYTE ORDER MARK}")  # Excel needs the mark
    write_csv(response, header, rows)
    return response


def write_csv(file: IO[str] | HttpResponse, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Any) -> Any:
    looks_like_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if looks_like_formula else cell
