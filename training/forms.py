"""What a member may ask for: a dataset, runs, a grid, or names for images."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms

from glyphlab.models import Project
from glyphlab.templatetags.dashboard import duration
from training.durations import Forecast
from training.engine.presets import PRESETS, SETTINGS
from training.engine.recipes import INPUTS, SAMPLINGS, STRATEGIES, TOPS
from training.grids import Axes
from training.models import Dataset
from training.recipe_fields import choices
from training.recipe_forms import MODELS
from training.runs import MAX_SEED, glyph_datasets
from training.selecting import Selection

CROPS = {
    "boxes": "Plain boxes",
    "masked": "Masked by their outlines, on the four backgrounds of the Maya papers",
}
SPLITS = {
    "own": "The data's own split if it has one, else 60/20/20",
    "random": "60/20/20",
    "folds": "Five folds",
}


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    min_count = forms.IntegerField(
        label="Least glyphs a sign", initial=5, min_value=1, required=False, help_text="Rarer signs are left out."
    )
    most_signs = forms.IntegerField(
        label="At most this many signs", required=False, min_value=2, help_text="The most frequent. Empty for all."
    )
    crops = forms.ChoiceField(choices=CROPS, required=False, help_text="Masking hides a glyph's neighbours.")
    split = forms.ChoiceField(
        choices=SPLITS,
        required=False,
        help_text="The shares that train, tune and test a model. Five folds test every glyph once.",
    )
    seed = forms.IntegerField(
        initial=0, min_value=0, max_value=MAX_SEED, required=False, help_text="The same seed gives the same split."
    )
    extends = forms.ModelChoiceField(
        Dataset.objects.none(),
        label="Or keep the test of",
        required=False,
        empty_label="No other dataset",
        help_text="Takes that dataset's signs, crops and test glyphs, and trains on all else: do new glyphs help?",
    )
    accepted_only = forms.BooleanField(label="Use only outlines that I accepted from a campaign", required=False)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        earlier = self.fields["extends"]
        assert isinstance(earlier, forms.ModelChoiceField)
        earlier.queryset = glyph_datasets(project).order_by("-pk").only("name", "project")

    def selection(self) -> Selection:
        given = {name: value for name, value in self.cleaned_data.items() if value and name != "name"}
        given["extends"] = base.pk if (base := given.get("extends")) else None
        return Selection(**given)


class LaunchForm(forms.Form):
    seed = forms.IntegerField(initial=0, min_value=0, max_value=MAX_SEED, help_text="The same seed repeats a run.")


class RunsForm(LaunchForm):
    """The few presets that most people want."""

    OFFERED = ("default", "best", "sketch-a-net-small", "sketch-a-net")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        forecast, offered = Forecast(), {name: PRESETS[name] for name in self.OFFERED}
        seconds = {name: forecast.seconds(each.recipe, dataset.signs, dataset.masked) for name, each in offered.items()}
        self.fields["recipes"] = forms.MultipleChoiceField(
            label="Models",
            initial=["default", "sketch-a-net-small"],
            choices={n: f"{p.title}, about {duration(seconds[n])}. {p.description}" for n, p in offered.items()},
            widget=forms.CheckboxSelectMultiple,
        )
        self.order_fields(["recipes"])


def _boxes(label: str, options: Any, help_text: str = "", initial: str = "") -> forms.Field:
    return forms.MultipleChoiceField(
        label=label,
        choices=options,
        help_text=help_text,
        initial=[initial] if initial else [],
        required=bool(initial),
        widget=forms.CheckboxSelectMultiple,
    )


class GridForm(forms.Form):
    models = _boxes("Models", MODELS, initial="residual")
    strategies = _boxes("What learns", choices(STRATEGIES), "Pairs that have no meaning are skipped.", "scratch")
    earlier = forms.IntegerField(
        label="Start from an earlier run",
        required=False,
        min_value=1,
        max_value=MAX_SEED,
        help_text="Its model starts from its weights, except from scratch. Other models start from published ones.",
    )
    settings = _boxes("Settings", SETTINGS, "The papers' settings are meant for a graphics card.", "quick")
    inputs = _boxes("Inputs", choices(INPUTS), "None for colour.")
    tops = _boxes("Classifiers", choices(TOPS), "None leaves it to the settings.")
    samplings = _boxes("Rare signs", choices(SAMPLINGS), "None leaves it to the settings.")
    sign_counts = forms.CharField(
        label="Numbers of signs", required=False, max_length=60, help_text="Such as 10, 30, 50. Empty for all."
    )
    seeds = forms.IntegerField(initial=1, min_value=1, max_value=10, help_text="Repeats of each run.")
    folds = forms.BooleanField(label="Five folds", required=False, help_text="Splits the glyphs anew, five times.")

    def clean_sign_counts(self) -> list[int]:
        words = re.findall(r"[^\s,;]+", self.cleaned_data["sign_counts"])
        if not all(word.isdecimal() and int(word) >= 2 for word in words):
            raise forms.ValidationError("Give whole numbers from 2 up, with commas between them.")
        return sorted(set(map(int, words)))

    def axes(self) -> Axes:
        return Axes(**self.cleaned_data)


class ChangesField(forms.JSONField):
    def clean(self, value: Any) -> dict[str, Any]:
        if not isinstance(changes := super().clean(value) or {}, dict):
            raise forms.ValidationError("Give an object.")
        return changes


def launch_fields(presets: Iterable[str]) -> dict[str, forms.Field]:
    """What the API takes to start a run of either kind."""
    return LaunchForm.base_fields | {
        "preset": forms.ChoiceField(choices=[(name, name) for name in presets], initial="default"),
        "recipe": ChangesField(required=False, help_text="An object with the preset's settings to change"),
    }
