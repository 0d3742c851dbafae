from typing import Any

import numpy as np
from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from PIL import Image

from annotation.crops import crop
from annotation.geometry import Box
from annotation.images import to_png
from annotation.models import Page
from glyphlab.access import MemberRequest, project_view
from glyphlab.files import BROWSER_CACHE
from glyphlab.models import Project
from training.engine.enhancement import METHODS

_WIDTH, _HEIGHT = 900, 700  # of the part that is shown, unscaled, since the methods work in windows of pixels
_MOST_LISTED = 300
TITLES = {
    "iepalm": "IEPalm: CLAHE, then WAN",
    "clahe": "CLAHE: more local contrast",
    "wan": "WAN: black and white, keeping faint strokes",
    "sauvola": "Sauvola: black and white, with less noise",
    "otsu": "Otsu: one threshold for all",
}


def _slider(label: str) -> forms.Field:
    return forms.IntegerField(label=label, min_value=0, max_value=100, widget=forms.NumberInput({"type": "range"}))


class PreviewForm(forms.Form):
    page = forms.IntegerField(widget=forms.Select)
    method = forms.ChoiceField(choices=TITLES)
    across = _slider("Left to right")
    down = _slider("Top to bottom")

    def __init__(self, request: MemberRequest, page: int | None = None) -> None:
        defaults: dict[str, Any] = {"page": page, "method": "iepalm", "across": 50, "down": 50}
        super().__init__(defaults | request.GET.dict())

    def box(self, page: Page) -> Box:
        width, height = min(_WIDTH, page.width), min(_HEIGHT, page.height)
        across, down = self.cleaned_data["across"] / 100, self.cleaned_data["down"] / 100
        return Box(round((page.width - width) * across), round((page.height - height) * down), width, height)


@project_view
def preview(request: MemberRequest, project: Project) -> HttpResponse:
    pages = list(project.pages.order_by("pk").values_list("pk", "name")[:_MOST_LISTED])
    form = PreviewForm(request, pages[0][0] if pages else None)
    form.fields["page"].widget.choices = pages
    return render(request, "training/enhance.html", {"form": form, "pages": pages})


@project_view
def image(request: MemberRequest, project: Project) -> HttpResponse:
    if not (form := PreviewForm(request)).is_valid():
        raise Http404
    page = get_object_or_404(project.pages, pk=form.cleaned_data["page"])
    picture = crop(page, form.box(page))
    if "before" not in request.GET:
        picture = Image.fromarray(METHODS[form.cleaned_data["method"]](np.asarray(picture)))
    return HttpResponse(to_png(picture), content_type="image/png", headers={"Cache-Control": BROWSER_CACHE})
