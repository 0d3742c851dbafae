"""Finding pages, signs and glyphs by anything that a scholar cites. Every word must be found somewhere."""

import operator
from functools import reduce
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.formats.records import CITATION, text
from annotation.models import Block, Glyph, Page, Sign, TextLine, TextRegion
from glyphlab.models import Project

PAGE_FIELDS = ("name", *CITATION)
NAMED = {"sign": "sign__code", "block": "block__position", "page": "page__folio", "phonetic": "phonetic"}
NUMBERED = {"quality": "quality", "order": "reading_order", "glyph": "pk"}


def _anywhere(word: str, fields: Any) -> Q:
    return reduce(operator.or_, (Q(**{f"{field}__icontains": word}) for field in fields))


def _words(search: str) -> list[str]:
    return text(search).split()[:10]


def find_pages(project: Project, search: str) -> QuerySet[Page]:
    pages = project.pages.order_by("pk")
    for word in _words(search):
        in_text = Exists(TextLine.objects.filter(region__page=OuterRef("pk"), text__icontains=word))
        in_region = Exists(TextRegion.objects.filter(page=OuterRef("pk"), text__icontains=word))
        pages = pages.filter(_anywhere(word, PAGE_FIELDS) | in_text | in_region)
    return pages


def find_signs(project: Project, search: str) -> QuerySet[Sign]:
    conditions = (_anywhere(word, ("code", "name", "diagnostic_parts")) for word in _words(search))
    return Sign.objects.filter(*conditions, catalog__project=project)


def find_glyphs(project: Project, search: str) -> QuerySet[Glyph]:
    """`sign:T1`, `block:A2`, `page:3r`, `phonetic:ka`, `quality:4`, `order:1` and `glyph:17` match exactly."""
    glyphs = Glyph.objects.filter(page__in=project.pages.all()).order_by("page", "block", "reading_order", "pk")
    for word in _words(search):
        key, _, value = word.partition(":")
        if value and key in NAMED:
            glyphs = glyphs.filter(**{NAMED[key]: value})
        elif key in NUMBERED and value.isdecimal() and len(value) < 10:
            glyphs = glyphs.filter(**{NUMBERED[key]: int(value)})
        elif word in ("uncertain", "infix"):
            glyphs = glyphs.filter(**{word: True})
        else:
            # Each page, sign and block is searched once, and not again for each of its glyphs.
            pages = project.pages.filter(_anywhere(word, PAGE_FIELDS))
            signs = Sign.objects.filter(_anywhere(word, ("code", "name")), catalog__project=project)
            blocks = Block.objects.filter(position__icontains=word, page__project=project)
            found = Q(page__in=pages) | Q(sign__in=signs) | Q(block__in=blocks)
            glyphs = glyphs.filter(found | _anywhere(word, ("phonetic", "alternative")))
    return glyphs
