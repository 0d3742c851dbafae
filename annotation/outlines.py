"""Finding a project's outlines."""

from django.db.models import QuerySet

from annotation.models import Outline
from glyphlab.models import Project


def current_outlines(project: Project) -> QuerySet[Outline]:
    return Outline.objects.filter(glyph__page__project=project, current=True)


def known_outlines(project: Project) -> QuerySet[Outline]:
    """Those that owe nothing to a crowd, oldest first: keyed by glyph, the newest of each remains."""
    sources = (Outline.Source.IMPORT, Outline.Source.RESEARCHER)
    return Outline.objects.filter(glyph__page__project=project, source__in=sources).order_by("pk")
