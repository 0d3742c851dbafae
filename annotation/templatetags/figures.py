"""Pictures of glyphs and blocks with outlines drawn over them."""

from typing import Any

import shapely
from django import template
from django.urls import reverse

from annotation.geometry import Box, box_round, svg_path
from annotation.models import Outline
from crowd.models import Item
from glyphlab.models import Project

register = template.Library()


@register.filter
def path(wkt: str | None) -> str:
    return svg_path(shapely.from_wkt(wkt)) if wkt else ""


def _figure(project: Project, page: int, box: Box, label: str, **layers: Any) -> dict[str, Any]:
    return {"url": reverse("annotation:crop", args=[project.slug, page, *box]), "box": box, "label": label, **layers}


@register.inclusion_tag("annotation/figure.html")
def glyph_figure(project: Project, outline: Outline, label: str = "") -> dict[str, Any]:
    page = outline.glyph.page
    box = box_round(outline.region, page.box, margin=0.15)
    whole_image = outline.shape == Outline.Shape.BOX and box == page.box
    return _figure(project, page.pk, box, label, main=[] if whole_image else [{"outline": outline.geometry}])


@register.inclusion_tag("annotation/figure.html")
def block_figure(project: Project, item: Item, main: Any = (), over: Any = ()) -> dict[str, Any]:
    """`main` and `over` are lists of marks or right answers. The first is filled, the second a line on top."""
    signs = ", ".join(target["sign"] for target in item.data["targets"])
    return _figure(project, item.data["page"], Box(*item.data["box"]), f"Block with {signs}", main=main, over=over)
