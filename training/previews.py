"""Pictures of what a model would see: a sample in its square, or a part of a page with more contrast."""

from dataclasses import replace
from typing import Any

import numpy as np
from django import forms
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from PIL import Image

from annotation.crops import crop
from annotation.geometry import Box
from annotation.images import to_jpeg, to_png
from annotation.models import Page
from glyphlab.files import BROWSER_CACHE, jpeg_response
from glyphlab.models import Project
from training.engine.enhancement import METHODS
from training.engine.framing import Framing
from training.engine.plan import plan_framing, plan_training
from training.engine.presets import PRESETS
from training.engine.recipes import INPUTS
from training.models import Dataset
from training.recipe_fields import choices
from training.selecting import SIDES
from training.stored import samples_of

_WIDTH, _HEIGHT = 900, 700  # of the part that is shown, unscaled, since the methods work in windows of pixels
TITLES = {
    "iepalm": "IEPalm: CLAHE, then WAN",
    "clahe": "CLAHE: more local contrast",
    "wan": "WAN: black and white, keeping faint strokes",
    "sauvola": "Sauvola: black and white, with less noise",
    "otsu": "Otsu: one threshold for all",
}


class ViewForm(forms.Form):
    preset = forms.ChoiceField(label="As seen by", choices={k: p.title for k, p in PRESETS.items()}, required=False)
    input = forms.ChoiceField(choices=choices(INPUTS), required=False)
    side = forms.ChoiceField(choices={"": "All", **{side: side.capitalize() for side in SIDES}}, required=False)

    def framing(self, dataset: Dataset) -> Framing:
        self.is_valid()
        recipe = PRESETS[self.cleaned_data.get("preset") or "default"].recipe
        recipe = replace(recipe, input=self.cleaned_data.get("input") or recipe.input)
        plan = plan_training(recipe, dataset.sizes["train"] * (4 if dataset.masked else 1))
        return plan_framing(recipe, plan, dataset.masked)


def sample_picture(dataset: Dataset, index: int, query: QueryDict) -> HttpResponse:
    """The stored crop; or, where the query names a preset, the square that its model sees."""
    if index >= len(crops := samples_of(dataset).crops):
        raise Http404
    pixels = ViewForm(query).framing(dataset).squares([crops[index]])[0] if query else crops[index]
    return jpeg_response(to_jpeg(Image.fromarray(pixels), quality=95))


def _slider(label: str) -> forms.Field:
    return forms.IntegerField(label=label, min_value=0, max_value=100, widget=forms.NumberInput({"type": "range"}))


class PreviewForm(forms.Form):
    page = forms.IntegerField(widget=forms.Select)
    method = forms.ChoiceField(choices=TITLES)
    across = _slider("Left to right")
    down = _slider("Top to bottom")

    def __init__(self, query: QueryDict, page: int | None = None) -> None:
        defaults: dict[str, Any] = {"page": page, "method": "iepalm", "across": 50, "down": 50}
        super().__init__(defaults | query.dict())

    def box(self, page: Page) -> Box:
        width, height = min(_WIDTH, page.width), min(_HEIGHT, page.height)
        across, down = self.cleaned_data["across"] / 100, self.cleaned_data["down"] / 100
        return Box(round((page.width - width) * across), round((page.height - height) * down), width, height)


def enhanced_picture(project: Project, query: QueryDict) -> HttpResponse:
    if not (form := PreviewForm(query)).is_valid():
        raise Http404
    page = get_object_or_404(project.pages, pk=form.cleaned_data["page"])
    picture = crop(page, form.box(page))
    if "before" not in query:
        picture = Image.fromarray(METHODS[form.cleaned_data["method"]](np.asarray(picture)))
    return HttpResponse(to_png(picture), content_type="image/png", headers={"Cache-Control": BROWSER_CACHE})
