"""Named recipes: Glyphlab's own, and those of the papers. Free of torch."""

from dataclasses import dataclass, replace
from typing import Any

from training.engine.architectures import ARCHITECTURES
from training.engine.recipes import Recipe

Changes = dict[str, Any]

SETTINGS = {
    "quick": "Glyphlab's, on small images",
    "can-2017": "Can et al. 2017",
    "can-2018": "Can et al. 2018",
    "thuon-2022": "Thuon et al. 2022",
    "thuon-2022-basic": "Thuon et al. 2022, basic augmentation",
    "thuon-2022-augreg": "Thuon et al. 2022, AugReg",
}

# None of Glyphlab's own additions.
_UNALTERED = dict.fromkeys(["rotation", "shift", "zoom", "shear", "elastic", "glance_zoom"], 0.0)
_UNREGULARISED = dict.fromkeys(["muon_rate", "weight_decay", "label_smoothing", "refit", "balance"], 0.0)
_PLAIN: Changes = {"size": 224, "batch_size": 32, **_UNALTERED, **_UNREGULARISED}
# The SVM's problem has one best answer, whichever paper asks. These settings come close to it.
_SVM: Changes = {
    "epochs": 40,
    "batch_size": None,
    "optimiser": "adam",
    "learning_rate": 0.03,
    "schedule": "one-cycle",
    "weight_decay": 0.0,
    "patience": None,
}


def _quick(model: str, strategy: str) -> Changes:
    family = ARCHITECTURES[model].family
    if strategy == "frozen" or family == "descriptor":
        top = "shallow-1024" if family == "descriptor" else "shallow-512"
        return {"top": top, "epochs": 20, "batch_size": 64, "learning_rate": 2e-3, "muon_rate": 0.0, "glance_zoom": 0.0}
    if family == "residual":
        return {} if strategy == "scratch" else {"learning_rate": 3e-3, "muon_rate": 0.02}
    if model == "sketch-a-net-small":
        return {"size": 123, "refit": 0.0, "blur": 0.3, "glance_zoom": 0.0}
    # Nets without batch norm take only small steps.
    return {"learning_rate": 2e-4 if family in ("vgg", "vit", "cvt") else 2e-3, "muon_rate": 0.0}


def _maya(model: str, strategy: str) -> Changes:
    changes = _PLAIN | {"margin": 1 / 6, "stretch": 0.0, "epochs": 500, "patience": 20, "schedule": "constant"}
    changes |= {"learning_rate": 1e-4, "rotation": 15.0, "shift": 0.1, "zoom": 0.2}
    if ARCHITECTURES[model].family == "sketch":
        changes["size"] = 225
    if strategy == "frozen":
        return changes | {"top": "shallow-512", "learning_rate": 1e-5}
    if strategy != "scratch":
        return changes | {"top": "shallow-512", "head_epochs": 20, "optimiser": "sgd", "schedule": "plateau"}
    return changes if ARCHITECTURES[model].has_network else changes | {"top": "shallow-1024"}


def _can_2017(model: str, strategy: str) -> Changes:
    return _maya(model, strategy) | ({"top": "shallow-1024", "learning_rate": 1e-4} if strategy == "frozen" else {})


def _can_2018(model: str, strategy: str) -> Changes:
    return _maya(model, strategy) | {"sampling": "oversample", "test_samples_a_sign": 300}


_THUON = _PLAIN | {"stretch": 1.0, "epochs": 100, "patience": 100, "learning_rate": 5e-4, "schedule": "cosine"}
_BASIC = _THUON | {"crop": 0.3, "flip": 0.5, "noise": 0.01}
_AUGREG = _THUON | {"rand_augment": 9, "mixup": 0.8, "cutmix": 1.0, "dropout": 0.1, "stochastic_depth": 0.1}


def compose(settings: str, model: str, strategy: str, **changes: Any) -> Recipe:
    """One of SETTINGS, applied to any model. A descriptor has only one way to learn, whatever the strategy."""
    strategy = strategy if ARCHITECTURES[model].has_network else "scratch"
    by_model = {"quick": _quick, "can-2017": _can_2017, "can-2018": _can_2018}
    fixed = {"thuon-2022": _THUON, "thuon-2022-basic": _BASIC, "thuon-2022-augreg": _AUGREG}
    chosen = by_model[settings](model, strategy) if settings in by_model else fixed[settings]
    recipe = Recipe(model=model, strategy=strategy, **chosen | changes)
    return replace(recipe, **_SVM) if recipe.top == "svm" else recipe


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    recipe: Recipe


def _published(settings: str, description: str, model: str, strategy: str, **changes: Any) -> Preset:
    recipe = compose(settings, model, strategy, **changes)
    return Preset(f"{recipe.title} ({SETTINGS[settings]})", description, recipe)


_DESCRIBED = "A fixed description of the glyph's shape, and a simple classifier. It has no heatmaps."
_TRANSFERRED = "A network that learnt from photographs, with signs evened out by oversampling."
_FROM_NOTHING = "Learns from your glyphs alone, with signs evened out by oversampling. It wants a graphics card."
_PALM_LEAF = "Pretrained, and tuned for 100 epochs on large images. It wants a graphics card."

PRESETS: dict[str, Preset] = {
    "default": Preset(
        "Small residual net",
        "Start here. A compact network that learns from your glyphs alone and suits its training to their number.",
        Recipe(),
    ),
    "best": Preset(
        "Committee of six residual nets",
        "Six such networks that vote and recall similar glyphs. Slower, more accurate, and fairer to rare signs.",
        Recipe(model="residual-committee-6", stretch=0.2, effort=1.2, recall=0.5, balance=0.4),
    ),
    "sketch-a-net-small": Preset(
        "Sketch-a-Net, small",
        "Sketch-a-Net made narrow and quick. A good second model when you want to compare heatmaps.",
        compose("quick", "sketch-a-net-small", "scratch"),
    ),
    "sketch-a-net": Preset(
        "Sketch-a-Net, as published",
        "The network with which Can, Odobez and Gatica-Perez (2018) classified Maya glyphs, without their "
        "oversampling. It looks at large images, and is slow without a graphics card.",
        compose("can-2017", "sketch-a-net", "scratch"),
    ),
    "can-2017-hoosc": _published("can-2017", _DESCRIBED, "hoosc", "scratch"),
    "can-2017-hog": _published("can-2017", _DESCRIBED, "hog", "scratch"),
    "can-2017-vgg": _published("can-2017", "Features from photographs, under an SVM.", "vgg-16", "frozen", top="svm"),
    "can-2018-frozen": _published("can-2018", _TRANSFERRED, "vgg-16", "frozen"),
    "can-2018-last-block": _published("can-2018", _TRANSFERRED, "vgg-16", "last-block"),
    "can-2018-lenet": _published("can-2018", _FROM_NOTHING, "lenet", "scratch"),
    "can-2018-sketch-a-net": _published("can-2018", _FROM_NOTHING, "sketch-a-net", "scratch"),
    "can-2018-resnet": _published("can-2018", _FROM_NOTHING, "resnet-50", "scratch"),
    "thuon-2022": _published("thuon-2022", _PALM_LEAF, "efficientnet-b0", "late-blocks"),
    "thuon-2022-basic": _published("thuon-2022-basic", _PALM_LEAF, "resnet-101", "late-blocks"),
    "thuon-2022-augreg": _published("thuon-2022-augreg", _PALM_LEAF, "deit-b", "tuned"),
    "thuon-2022-iepalm": _published("thuon-2022", _PALM_LEAF, "efficientnet-b0", "late-blocks", input="iepalm"),
}
