"""What a member may ask for: a dataset of text, a recogniser's recipe, or other settings for a paused run."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from django import forms

from glyphlab.forms import SectionedForm, require_valid, whole
from training.engine.handwriting.recipes import CELL_SIDES, LOSSES, NETWORKS, TEXT_PRESETS, TextRecipe
from training.engine.recipes import OPTIMISERS, SCHEDULES
from training.handwriting.datasets import PARAGRAPH_LINES
from training.recipe_fields import choice, number, settings_from


class TextDatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    paragraph_lines = forms.IntegerField(
        label="Lines in a paragraph",
        initial=PARAGRAPH_LINES,
        min_value=2,
        max_value=40,
        help_text="Besides single lines, it holds them in groups of this many, for models that read paragraphs.",
    )


class FormatForm(forms.Form):
    format = forms.ChoiceField(choices={"text": "plain text", "page": "PAGE XML"}, initial="text")


def _cell_side(label: str, help_text: str) -> forms.Field:
    choices = [(side, f"{side} pixels") for side in CELL_SIDES]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int, help_text=help_text)


class ContinueForm(SectionedForm):
    """The settings that can change in the middle of a run."""

    epochs = whole(
        "Epochs", 1, 5000, "Passes over the samples, not counting any on lines first. Empty to suit the set.", False
    )
    batch_size = whole("Batch size", 1, 512, "Lines in a step. Fewer need less memory.")
    optimiser = choice("Optimiser", OPTIMISERS, "The rule by which errors change the weights.")
    learning_rate = number("Learning rate", 10, "The size of a step. Lower it if the loss jumps about.")
    muon_rate = number("Muon rate", 1, "A quicker rule for the convolutional network. 0 turns it off.")
    schedule = choice(
        "Schedule",
        {name: title for name, title in SCHEDULES.items() if name != "plateau"},
        "How the learning rate changes as training goes on.",
    )
    weight_decay = number("Weight decay", 1, "Pulls weights towards zero, against learning by heart.")
    dropout = number("Dropout", 0.9, "The share of features hidden at each step, against learning by heart.")
    distortion = number("Distortion", 2, "How much each sample is slanted, bent and blotted at each step. 0 for none.")

    iterations = whole("Iterations", 1, 200, "The most rounds of belief propagation for one alignment.")
    tolerance = number("Tolerance", 0.9, "It has converged once no probability moves further than this in a round.")
    placement = number("Placement", 10, "How firmly lines are expected to share a paragraph's height evenly.")

    SECTIONS = {"loss": "Model", "epochs": "Learning", "iterations": "Alignment, for MDCC"}

    def clean_learning_rate(self) -> float:
        if not (rate := self.cleaned_data["learning_rate"]):
            raise forms.ValidationError("It must be above 0.")
        return float(rate)


class TextRecipeForm(ContinueForm):
    loss = choice("Learns from", LOSSES, "MDCC needs no line positions, but takes longer.")
    network = choice("Network", NETWORKS, "MDLSTM has cells of 18 pixels, so give it a line height of about 90.")
    channels = whole("Channels", 16, 512, "The convolutional network's size. Twice as many take four times as long.")
    line_height = whole("Line height", 12, 128, "The resolution: pixels from one line to the next.")
    cell_width = _cell_side("Cell width", "The subsampling across. A character should get two to six cells.")
    cell_height = _cell_side("Cell height", "The subsampling down. For MDCC, a line should get three to six rows.")
    pretraining_epochs = whole(
        "Epochs on lines first", 0, 5000, "With CTC, before MDCC. 0 for none, and empty to suit the set.", False
    )

    field_order = ["loss", "network", "channels", "line_height", "cell_width", "cell_height", "pretraining_epochs"]

    def recipe(self) -> TextRecipe:
        return TextRecipe(**{field.name: self.cleaned_data[field.name] for field in fields(TextRecipe)})


def text_recipe_from(values: Mapping[str, Any]) -> TextRecipe:
    form = TextRecipeForm(settings_from(values, TEXT_PRESETS))
    require_valid(form)
    return form.recipe()
