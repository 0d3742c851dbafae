"""A change to a line or a text region, as the editor and the API send it. What is not sent stays as it is."""

from collections.abc import Container
from typing import Any

from django import forms
from django.db import transaction

from annotation import text_lines
from annotation.cutting import checked_box, region_in
from annotation.geometry import Box, Region
from annotation.models import Page, TextLine, TextRegion
from glyphlab.errors import Refusal


class DrawnForm(forms.Form):
    box = forms.JSONField(required=False, help_text="Left, top, width and height in pixels, as a list")
    geometry = forms.CharField(required=False, help_text="Instead of a box: WKT, in page pixels")
    order = forms.IntegerField(required=False, min_value=1, max_value=10**6, help_text="Its place in reading order")

    def shape(self, page: Page) -> Region | Box | None:
        box, geometry = self.cleaned_data["box"], self.cleaned_data["geometry"]
        if box and geometry:
            raise Refusal("Give a box or a geometry, not both.")
        return checked_box(box, page.box) if box else region_in(geometry, page.box) if geometry else None

    def first_shape(self, page: Page) -> Region:
        if (shape := self.shape(page)) is None:
            raise Refusal("Give a box or a geometry.")
        return shape.region if isinstance(shape, Box) else shape


class RegionForm(DrawnForm):
    kind = forms.CharField(required=False, max_length=200, help_text="Such as paragraph, heading or marginalia")
    text = forms.CharField(required=False, help_text="For a region that is transcribed as a whole, without lines")

    @transaction.atomic
    def apply(self, page: Page, region: TextRegion | None, sent: Container[str]) -> TextRegion:
        if not region:
            region = text_lines.draw_region(page, self.first_shape(page))
            region.refresh_from_db()
        elif (shape := self.shape(page)) is not None:
            text_lines.reshape(region, shape)
        words: list[Any] = [self.cleaned_data[key] if key in sent else getattr(region, key) for key in ("kind", "text")]
        text_lines.describe_region(region, *words)
        if order := self.cleaned_data["order"]:
            text_lines.move(region, order)
        return region


class LineForm(DrawnForm):
    region = forms.IntegerField(required=False, min_value=1, max_value=2**62, help_text="Found by itself if left out")
    text = forms.CharField(required=False)

    @transaction.atomic
    def apply(self, page: Page, line: TextLine | None, sent: Container[str]) -> TextLine:
        region = page.text_regions.filter(pk=self.cleaned_data["region"]).first()
        if self.cleaned_data["region"] and not region:
            raise Refusal("This page has no such text region.")
        if not line:
            line = text_lines.draw_line(page, self.first_shape(page), region)
        elif (shape := self.shape(page)) is not None:
            text_lines.reshape(line, shape)
        if region and region != line.region:
            text_lines.move_line(line, region)
        if order := self.cleaned_data["order"]:
            text_lines.move(line, order)
        if "text" in sent:
            text_lines.correct_line(line, self.cleaned_data["text"])
        return line
