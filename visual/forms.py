"""Choosing heatmaps, and marking diagnostic parts."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from annotation.geometry import Box, Region
from annotation.outlining.answers import drawn_region
from glyphlab.errors import Refusal
from glyphlab.models import Project
from training.models import Run
from training.runs import trained_networks
from visual.explain import METHODS
from visual.explain.overlays import DEFAULT_STYLE, STYLES
from visual.heatmaps import Kind, label_of, usual_method
from visual.models import PREDICTED_SIGN, TRUE_SIGN

MOST_RUNS = 6
TARGETS = {"true": TRUE_SIGN, "predicted": PREDICTED_SIGN}


class RunsField(forms.ModelMultipleChoiceField):
    def __init__(self, runs: QuerySet[Run], **options: Any) -> None:
        super().__init__(runs, widget=forms.CheckboxSelectMultiple, **options)
        self.name_datasets = len({run.dataset_id for run in runs}) > 1

    def label_from_instance(self, run: Any) -> str:
        return f"{run}, on {run.dataset}" if self.name_datasets else str(run)


class RefusingForm(forms.Form):
    """Shows a Refusal from `check`, which sees only valid fields, as the form's error."""

    def clean(self) -> None:
        try:
            if not self.errors:
                self.check()
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def check(self) -> None:
        raise NotImplementedError


def latest_runs(runs: QuerySet[Run], most: int) -> list[Run]:
    """The newest run, and others on its dataset."""
    newest = runs.first()
    return list(runs.filter(dataset=newest.dataset)[:most]) if newest else []


def sign_code(label: str, **options: Any) -> forms.CharField:
    """A page offers the codes in a datalist with the id `sign-codes`."""
    return forms.CharField(label=label, max_length=200, widget=forms.TextInput({"list": "sign-codes"}), **options)


class HeatmapsForm(RefusingForm):
    """Which heatmaps. Every field may be left out."""

    method = forms.ChoiceField(choices=[("", "the usual one"), *METHODS.items()], required=False)
    target = forms.ChoiceField(
        label="Evidence for",
        choices=[("true", "the true sign"), ("predicted", "the predicted sign"), ("chosen", "this sign:")],
        required=False,
    )
    chosen = sign_code("Sign to explain", required=False)
    sign = sign_code("Only glyphs of", required=False)
    outcome = forms.ChoiceField(
        label="Right or wrong",
        choices=[("", "either"), ("right", "right in every run"), ("wrong", "wrong in some run")],
        required=False,
    )
    least = forms.IntegerField(label="Confidence from, %", min_value=0, max_value=100, required=False)
    most = forms.IntegerField(label="Confidence up to, %", min_value=0, max_value=100, required=False)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.available = trained_networks(project)
        self.fields["runs"] = RunsField(self.available, required=False)

    def check(self) -> None:
        """Sets `runs`, oldest first, and their `dataset`, the heatmaps' `kind`, and the `label` to keep to."""
        values = self.cleaned_data
        self.runs = sorted(values["runs"] or latest_runs(self.available, 4), key=lambda run: run.pk)
        if not 1 <= len(self.runs) <= MOST_RUNS or len({run.dataset_id for run in self.runs}) > 1:
            raise Refusal(f"Choose up to {MOST_RUNS} trained networks, all on one dataset.")
        self.dataset, target = self.runs[0].dataset, TARGETS.get(values["target"] or "true")
        if target is None and not values["chosen"]:
            raise Refusal("Type the code of the sign to explain.")
        method = values["method"] or usual_method(self.runs)
        self.kind = Kind(method, target or label_of(self.dataset, values["chosen"]))
        self.label = label_of(self.dataset, values["sign"]) if values["sign"] else None


class GalleryForm(HeatmapsForm):
    style = forms.ChoiceField(label="Colours", choices=list(STYLES.items()), required=False)
    opacity = forms.IntegerField(min_value=0, max_value=100, required=False)

    @property
    def look(self) -> tuple[str, float]:
        opacity = self.cleaned_data["opacity"]
        return self.cleaned_data["style"] or DEFAULT_STYLE, 1 if opacity is None else opacity / 100


class DescriptionForm(forms.Form):
    description = forms.CharField(
        label="What tells this sign apart, in words",
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
        help_text="For the whole sign. Raters read it, so keep it short and plain.",
    )


class PartsForm(DescriptionForm):
    """`drawings` holds one list of the editor's rings, measured from the box's corner, and cleans to a region."""

    drawings = forms.JSONField()

    def __init__(self, box: Box, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.box = box

    def clean_drawings(self) -> Region | None:
        drawings = self.cleaned_data["drawings"]
        if not isinstance(drawings, list) or len(drawings) != 1:
            raise forms.ValidationError("The drawing could not be read.")
        try:
            return drawn_region(drawings[0], self.box) if drawings[0] else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
