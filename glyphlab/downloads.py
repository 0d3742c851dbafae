"""Tables to download, in which users' text stays text."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from glyphlab.tables import write_csv


def attachment(filename: str, content_type: str, content: bytes | str = b"") -> HttpResponse:
    disposition = content_disposition_header(True, filename)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> HttpResponse:
    response = attachment(filename, "text/csv; charset=utf-8", "\N{BYTE ORDER MARK}")  # Excel needs the mark
    write_csv(response, header, rows)
    return response
