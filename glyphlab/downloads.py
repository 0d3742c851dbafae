"""Tables to download, in which users' text stays text."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from glyphlab.tables import write_csv

CSV = "text/csv; charset=utf-8"
FOR_EXCEL = "\N{BYTE ORDER MARK}"
BROKEN_OFF = "ERROR: this download broke off here, and is incomplete. Download it again.\r\n"
ROWS_AT_ONCE = 500


def _saved_as(filename: str) -> dict[str, Any]:
    return {"Content-Disposition": content_disposition_header(True, filename)}


def attachment(filename: str, content_type: str, content: bytes | str = b"") -> HttpResponse:
    return HttpResponse(content, content_type=content_type, headers=_saved_as(filename))


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> HttpResponse:
    return attachment(filename, CSV, "".join(_pieces(header, rows)))


def csv_stream(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    """For a table that grows with the project. It is sent as it is read."""

    def pieces() -> Iterator[str]:
        try:
            yield from _pieces(header, rows)
        except Exception:
            yield BROKEN_OFF  # the status has gone out already, and half a table would pass for a whole one
            raise

    return StreamingHttpResponse(pieces(), content_type=CSV, headers=_saved_as(filename))


def _pieces(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    yield FOR_EXCEL
    remaining = chain([header], rows)
    for first in remaining:
        write_csv(text := io.StringIO(), first, islice(remaining, ROWS_AT_ONCE))
        yield text.getvalue()
