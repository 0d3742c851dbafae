"""A recipe from a form, a mapping or a TOML file. All three pass the same checks."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings

from glyphlab.forms import SectionedForm, require_valid, whole
from training.engine.architectures import ARCHITECTURES
from training.engine.presets import PRESETS
from training.engine.recipes import INPUTS, OPTIMISERS, SAMPLINGS, SCHEDULES, STRATEGIES, TOPS, Recipe
from training.recipe_fields import choice, number, settings_from

MODELS = [(name, architecture.title) for name, architecture in ARCHITECTURES.items()]


class RecipeForm(SectionedForm):
    model = forms.ChoiceField(choices=MODELS, help_text="A network, or a shape descriptor (HOOSC, HOG).")
    strategy = choice("What learns", STRATEGIES, "All but the first start from weights that were learnt elsewhere.")
    weights = forms.CharField(
        label="Weights to start from",
        required=False,
        max_length=500,
        help_text="Empty for the model's published ones. Else run:12 for an earlier run, a name on the Hugging Face "
        "hub, or the name of a folder in the installation's weights folder.",
    )
    top = choice("Classifier", TOPS, "What turns features into a sign. An SVM needs a descriptor or frozen features.")
    head_epochs = whole("Classifier's head start", 0, 500, "Epochs in which it learns alone, on frozen features.")

    input = choice("Input", INPUTS, "What is done to each crop first. Black and white can lose faint strokes.")
    size = whole(
        "Image size", 32, 512, "In pixels. Twice the size takes four times as long. Empty to suit the set.", False
    )
    margin = number("Margin", 1, "Padding on each side, as a share of the long edge. Masked crops have their own.")
    stretch = number("Stretch", 1, "0 keeps a crop's proportions, and 1 stretches it to fill the square.")
    sampling = choice("Rare signs", SAMPLINGS, "Evening out signs helps the rare ones, at some cost to the common.")
    samples_a_sign = whole("Oversample to", 2, 10_000, "Training samples of each sign, when oversampling.")
    test_samples_a_sign = whole(
        "Also test on", 0, 1000, "Altered copies of each sign, as the Maya papers do. 0 for none."
    )

    epochs = whole("Epochs", 1, 5000, "Passes over the training glyphs. Empty to suit the set.", False)
    effort = number("Effort", 20, "Multiplies the epochs that are chosen to suit the set.")
    batch_size = whole("Batch size", 2, 4096, "Glyphs in a step. Fewer need less memory. Empty to suit the set.", False)
    optimiser = choice("Optimiser", OPTIMISERS, "The rule by which errors change the weights.")
    learning_rate = number("Learning rate", 10, "The size of a step. Lower it if the loss diverges.")
    muon_rate = number("Muon rate", 1, "A quicker rule for convolutions that have batch norm. 0 turns it off.")
    schedule = choice("Schedule", SCHEDULES, "How the learning rate changes as training goes on.")
    weight_decay = number("Weight decay", 1, "Pulls weights towards zero, against learning by heart.")
    label_smoothing = number("Label smoothing", 0.5, "The share of doubt in each label. It softens wrong ones.")
    patience = whole(
        "Patience", 1, 5000, "Stop after so many epochs without a lower validation loss, and keep the best one.", False
    )
    refit = number("Refit", 0.9, "The last share of the epochs also learns from validation glyphs. Not with patience.")

    rotation = number("Rotation", 180, "Glyphs are turned by up to so many degrees at each step.")
    shift = number("Shift", 0.5, "They are moved by up to this share of their edge.")
    zoom = number("Zoom", 0.5, "They are enlarged or shrunk by up to this share.")
    shear = number("Shear", 0.5, "They are slanted and squeezed by up to this share.")
    elastic = number("Bending", 0.2, "Their parts are moved by up to this share, as by another hand.")
    crop = number("Random crop", 0.9, "Up to this share of the area is cut away.")
    flip = number("Mirroring", 0.5, "The share that is mirrored. Leave it at 0 if direction tells signs apart.")
    blur = number("Blur", 1, "The share that is made to look like a coarser scan.")
    noise = number("Noise", 0.5, "Its standard deviation, where black to white is 1.")
    rand_augment = whole("RandAugment", 0, 30, "The strength of two random changes of tone or shape. 0 for none.")
    mixup = number("MixUp", 2, "Blends pairs of glyphs and their labels. Usually 0.8, and 0 for none.")
    cutmix = number("CutMix", 2, "Pastes part of one glyph on another. Usually 1, and 0 for none.")
    dropout = number("Dropout", 0.9, "The share of features hidden from the classifier at each step.")
    stochastic_depth = number(
        "Stochastic depth", 0.9, "Skips blocks at random in ResNet, EfficientNet and transformers."
    )
    glance_zoom = number("Second looks", 0.3, "A prediction also looks this much closer and farther. 0 looks once.")
    recall = number("Recall", 1, "The share of an answer that rests on the most similar training glyphs. 0 for none.")
    balance = number("Balance", 1, "Predictions discount a sign for being frequent. 1 takes all as equally likely.")

    SECTIONS = {
        "model": "Model",
        "input": "Glyphs",
        "epochs": "Learning",
        "rotation": "Augmentation",
        "glance_zoom": "Predicting",
    }

    def __init__(self, *args: Any, any_folder: bool = False, **kwargs: Any) -> None:
        """Only a command may name `any_folder`. Members of a project may not look round the server's disk."""
        super().__init__(*args, **kwargs)
        self.any_folder = any_folder

    def clean_weights(self) -> str:
        name, shelf = self.cleaned_data["weights"], settings.HOME / "weights"
        if not name or name.startswith("run:"):
            return name
        if self.any_folder and (path := Path(name).expanduser()).exists():
            return str(path.resolve())
        on_shelf = shelf / name
        if ".." in on_shelf.parts or not on_shelf.is_relative_to(shelf):
            if self.any_folder:
                raise forms.ValidationError(f"There is no folder {name}.")
            raise forms.ValidationError("Name a folder that lies in the installation's weights folder.")
        return str(on_shelf) if len(name) < 200 and on_shelf.exists() else name

    def clean(self) -> None:
        if not self.errors and (fault := self.recipe().fault):
            raise forms.ValidationError(fault)

    def recipe(self) -> Recipe:
        return Recipe(**{field.name: self.cleaned_data[field.name] for field in fields(Recipe)})


def recipe_from(values: Mapping[str, Any], *, any_folder: bool = False) -> Recipe:
    """The preset that `values` name under "preset", or the default one, with their other entries changed."""
    form = RecipeForm(settings_from(values, PRESETS), any_folder=any_folder)
    require_valid(form)
    return form.recipe()
