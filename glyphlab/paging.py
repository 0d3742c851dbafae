from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_term(request: HttpRequest) -> str:
    return request.GET.get("search", "").replace("\0", "").strip()[:200]
