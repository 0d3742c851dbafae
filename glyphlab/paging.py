from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

LONG_LIST = 2000


class KeysFirst(Paginator):
    """In a long list, finds a page's keys before its rows, so that the database sorts and skips no wide rows."""

    def page(self, number: Any) -> "Page[Any]":
        page: Any = super().page(number)
        rows = self.object_list
        if self.count > LONG_LIST and isinstance(rows, QuerySet) and not rows.query.is_sliced:
            page.object_list = rows.filter(pk__in=list(page.object_list.values_list("pk", flat=True)))
        return page


def page_of(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    return KeysFirst(rows, size).get_page(request.GET.get("page"))


def search_term(request: HttpRequest) -> str:
    return request.GET.get("search", "").replace("\0", "").strip()[:200]
