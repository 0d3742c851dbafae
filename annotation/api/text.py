"""Text regions and their lines."""

from typing import Any

from rest_framework import serializers

from annotation.models import Page, TextLine, TextRegion
from annotation.text_forms import LineForm, RegionForm
from annotation.text_lines import delete_text, lines_of
from glyphlab.api.endpoints import Call, endpoint, loaders, shape

loaders.update(
    region=lambda project, named: TextRegion.objects.filter(page__project=project),
    line=lambda project, named: lines_of(project),
)
LineShape = shape(
    TextLine, "id region order name geometry baseline text", page=serializers.IntegerField(source="region.page_id")
)
RegionShape = shape(TextRegion, "id page order name kind geometry text", lines=LineShape(many=True))


@endpoint("GET pages/{page}/text/", gives=RegionShape, many=True)
def list_text_regions(call: Call, page: Page) -> Any:
    """A page's text regions with their lines, in reading order"""
    return page.text_regions.prefetch_related("lines")


@endpoint("POST pages/{page}/text/", RegionForm, RegionShape)
def draw_text_region(call: Call, page: Page) -> TextRegion:
    """Draw a text region
    It takes over the lines that lie in it."""
    return call.form(RegionForm).apply(page, None, call.request.data)


@endpoint("PATCH regions/{region}/", RegionForm, RegionShape)
def change_text_region(call: Call, region: TextRegion) -> TextRegion:
    return call.form(RegionForm).apply(region.page, region, call.request.data)


@endpoint("DELETE regions/{region}/")
def remove_text_region(call: Call, region: TextRegion) -> None:
    """Remove a text region, with its lines"""
    delete_text(region)


@endpoint("GET lines/", gives=LineShape, many=True)
def list_lines(call: Call) -> Any:
    """All the project's lines, in reading order"""
    return lines_of(call.project).select_related("region")


@endpoint("POST pages/{page}/lines/", LineForm, LineShape)
def draw_line(call: Call, page: Page) -> TextLine:
    return call.form(LineForm).apply(page, None, call.request.data)


@endpoint("PATCH lines/{line}/", LineForm, LineShape)
def change_line(call: Call, line: TextLine) -> TextLine:
    """Change a line
    A `box` moves and stretches its outline, and a `geometry` replaces it."""
    return call.form(LineForm).apply(line.region.page, line, call.request.data)


@endpoint("DELETE lines/{line}/")
def remove_line(call: Call, line: TextLine) -> None:
    delete_text(line)
