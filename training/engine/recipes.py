"""Everything that says how to train, and the named presets. Free of torch, so that the web process can list them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    """Flat and JSON-able, so that a run can record it. The defaults are the `default` preset."""

    model: str = "residual"
    epochs: int | None = None  # None: chosen from the set's size

    size: int | None = None  # the edge, in pixels, of the square that the network sees; None: as for epochs
    margin: float = 0.0  # padding on each side, as a share of the crop's long edge
    stretch: float = 0.5  # 0 keeps the crop's proportions, 1 fills the square

    batch_size: int | None = None  # None: as for epochs
    learning_rate: float = 1e-2  # Adam's
    muon_rate: float = 0.05  # the convolutions' rate under Muon; 0 leaves them to Adam
    schedule: Literal["one-cycle", "constant"] = "one-cycle"
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    # With a patience, stop after that many epochs without a lower validation loss and keep the most accurate epoch.
    patience: int | None = None
    # The last share of the epochs also learns from the validation side, and so reports no validation figures.
    refit: float = 0.5

    # Each sample is redrawn within these bounds at every step. No flips: a mirrored glyph is another glyph.
    rotation: float = 7.0  # degrees
    shift: float = 0.05  # share of the edge
    zoom: float = 0.1
    shear: float = 0.07
    elastic: float = 0.025  # share of the edge
    blur: float = 0.0  # the share of samples made to look like a coarser scan

    glance_zoom: float = 0.08  # a prediction also looks this much closer and farther; 0 looks once


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    recipe: Recipe


_SKETCH_A_NET = Recipe(
    model="sketch-a-net",
    epochs=500,
    size=225,
    margin=1 / 6,
    stretch=0.0,
    batch_size=32,
    learning_rate=1e-4,
    muon_rate=0.0,
    schedule="constant",
    weight_decay=0.0,
    label_smoothing=0.0,
    patience=20,
    refit=0.0,
    rotation=15.0,
    shift=0.1,
    zoom=0.2,
    shear=0.0,
    elastic=0.0,
    glance_zoom=0.0,
)

PRESETS: dict[str, Preset] = {
    "default": Preset(
        title="Small residual net",
        description=(
            "Start here. A compact network that learns from your glyphs alone and adjusts its training to how many "
            "there are. Halfway through it starts to learn from the validation glyphs too, so their curve ends "
            "there. It takes seconds to minutes on an ordinary computer."
        ),
        recipe=Recipe(),
    ),
    "sketch-a-net": Preset(
        title="Sketch-a-Net, as published",
        description=(
            "The network and settings with which Can, Odobez and Gatica-Perez (2018) classified Maya glyphs. Choose "
            "it to compare with their results. It is made for line drawings, looks at large images, and can take "
            "hours without a graphics card."
        ),
        recipe=_SKETCH_A_NET,
    ),
    "sketch-a-net-small": Preset(
        title="Sketch-a-Net, small",
        description=(
            "The same design as Sketch-a-Net, narrower and on smaller images, so that it trains quickly on an "
            "ordinary computer. A good second model when you want to compare heatmaps."
        ),
        recipe=Recipe(
            model="sketch-a-net-small",
            size=123,
            refit=0.0,
            blur=0.3,
            glance_zoom=0.0,
        ),
    ),
}
