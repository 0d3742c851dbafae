"""A recipe from a form, a mapping or a TOML file. All three pass the same checks."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from django import forms
from django.conf import settings

from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from training.engine.architectures import ARCHITECTURES
from training.engine.presets import PRESETS
from training.engine.recipes import INPUTS, OPTIMISERS, SAMPLINGS, SCHEDULES, STRATEGIES, TOPS, Recipe

MOST_TOML_BYTES = 20_000


def choices(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, title if title[1].isupper() else title[0].upper() + title[1:]) for name, title in titles.items()]


MODELS = [(name, architecture.title) for name, architecture in ARCHITECTURES.items()]


def _choice(label: str, titles: Mapping[str, str], help_text: str) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices(titles), help_text=help_text)


def _whole(label: str, least: int, most: int, help_text: str, required: bool = True) -> forms.Field:
    return forms.IntegerField(label=label, min_value=least, max_value=most, help_text=help_text, required=required)


def _number(label: str, most: float, help_text: str) -> forms.Field:
    return forms.FloatField(label=label, min_value=0, max_value=most, help_text=help_text)


class RecipeForm(forms.Form):
    model = forms.ChoiceField(choices=MODELS, help_text="A network, or a shape descriptor (HOOSC, HOG).")
    strategy = _choice("What learns", STRATEGIES, "All but the first start from weights that were learnt elsewhere.")
    weights = forms.CharField(
        label="Weights to start from",
        required=False,
        max_length=500,
        help_text="Empty for the model's published ones. Else run:12 for an earlier run, a name on the Hugging Face "
        "hub, or the name of a folder in the installation's weights folder.",
    )
    top = _choice("Classifier", TOPS, "What turns features into a sign. An SVM needs a descriptor or frozen features.")
    head_epochs = _whole("Classifier's head start", 0, 500, "Epochs in which it learns alone, on frozen features.")

    input = _choice("Input", INPUTS, "What is done to each crop first. Black and white can lose faint strokes.")
    size = _whole(
        "Image size", 32, 512, "In pixels. Twice the size takes four times as long. Empty to suit the set.", False
    )
    margin = _number("Margin", 1, "Padding on each side, as a share of the long edge. Masked crops have their own.")
    stretch = _number("Stretch", 1, "0 keeps a crop's proportions, and 1 stretches it to fill the square.")
    sampling = _choice("Rare signs", SAMPLINGS, "Evening out signs helps the rare ones, at some cost to the common.")
    samples_a_sign = _whole("Oversample to", 2, 10_000, "Training samples of each sign, when oversampling.")
    test_samples_a_sign = _whole(
        "Also test on", 0, 1000, "Altered copies of each sign, as the Maya papers do. 0 for none."
    )

    epochs = _whole("Epochs", 1, 5000, "Passes over the training glyphs. Empty to suit the set.", False)
    effort = _number("Effort", 20, "Multiplies the epochs that are chosen to suit the set.")
    batch_size = _whole(
        "Batch size", 2, 4096, "Glyphs in a step. Fewer need less memory. Empty to suit the set.", False
    )
    optimiser = _choice("Optimiser", OPTIMISERS, "The rule by which errors change the weights.")
    learning_rate = _number("Learning rate", 10, "The size of a step. Lower it if the loss diverges.")
    muon_rate = _number("Muon rate", 1, "A quicker rule for convolutions that have batch norm. 0 turns it off.")
    schedule = _choice("Schedule", SCHEDULES, "How the learning rate changes as training goes on.")
    weight_decay = _number("Weight decay", 1, "Pulls weights towards zero, against learning by heart.")
    label_smoothing = _number("Label smoothing", 0.5, "The share of doubt in each label. It softens wrong ones.")
    patience = _whole(
        "Patience", 1, 5000, "Stop after so many epochs without a lower validation loss, and keep the best one.", False
    )
    refit = _number("Refit", 0.9, "The last share of the epochs also learns from validation glyphs. Not with patience.")

    rotation = _number("Rotation", 180, "Glyphs are turned by up to so many degrees at each step.")
    shift = _number("Shift", 0.5, "They are moved by up to this share of their edge.")
    zoom = _number("Zoom", 0.5, "They are enlarged or shrunk by up to this share.")
    shear = _number("Shear", 0.5, "They are slanted and squeezed by up to this share.")
    elastic = _number("Bending", 0.2, "Their parts are moved by up to this share, as by another hand.")
    crop = _number("Random crop", 0.9, "Up to this share of the area is cut away.")
    flip = _number("Mirroring", 0.5, "The share that is mirrored. Leave it at 0 if direction tells signs apart.")
    blur = _number("Blur", 1, "The share that is made to look like a coarser scan.")
    noise = _number("Noise", 0.5, "Its standard deviation, where black to white is 1.")
    rand_augment = _whole("RandAugment", 0, 30, "The strength of two random changes of tone or shape. 0 for none.")
    mixup = _number("MixUp", 2, "Blends pairs of glyphs and their labels. Usually 0.8, and 0 for none.")
    cutmix = _number("CutMix", 2, "Pastes part of one glyph on another. Usually 1, and 0 for none.")
    dropout = _number("Dropout", 0.9, "The share of features hidden from the classifier at each step.")
    stochastic_depth = _number(
        "Stochastic depth", 0.9, "Skips blocks at random in ResNet, EfficientNet and transformers."
    )
    glance_zoom = _number("Second looks", 0.3, "A prediction also looks this much closer and farther. 0 looks once.")
    balance = _number("Balance", 1, "Predictions discount a sign for being frequent. 1 takes all as equally likely.")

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

    def sections(self) -> dict[str, list[forms.BoundField]]:
        sections: dict[str, list[forms.BoundField]] = {}
        for field in self:
            if field.name in self.SECTIONS:
                section = sections.setdefault(self.SECTIONS[field.name], [])
            section.append(field)
        return sections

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
    changes = dict(values)
    if (preset := str(changes.pop("preset", "default"))) not in PRESETS:
        raise Refusal(f"There is no preset “{preset}”. Choose from: {', '.join(PRESETS)}.")
    if unknown := changes.keys() - RecipeForm.base_fields.keys():
        raise Refusal(f"A recipe has no setting “{min(unknown)}”. It has: {', '.join(RecipeForm.base_fields)}.")
    merged = asdict(PRESETS[preset].recipe) | changes
    form = RecipeForm({k: "" if v in (None, "auto") else str(v) for k, v in merged.items()}, any_folder=any_folder)
    require_valid(form)
    return form.recipe()


def recipe_from_toml(name: str, data: bytes, *, any_folder: bool = False) -> Recipe:
    if len(data) > MOST_TOML_BYTES:
        raise Refusal(f"{name} is larger than {MOST_TOML_BYTES // 1000} kB, the limit for a recipe.")
    try:
        return recipe_from(tomllib.loads(str(from_bytes(data).best() or "?")), any_folder=any_folder)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{name} is not a TOML file: {error}") from error
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from refusal
