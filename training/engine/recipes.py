"""Everything that says how to train. Free of torch, so that the web process can check a recipe."""

import re
from dataclasses import dataclass

from glyphlab.errors import Refusal
from training.engine.architectures import ARCHITECTURES, Architecture

STRATEGIES = {
    "scratch": "from scratch",
    "frozen": "frozen features",
    "last-block": "last block tuned",
    "late-blocks": "later half tuned",
    "tuned": "fully tuned",
}
TOPS = {
    "linear": "one linear layer",
    "shallow-512": "shallow net of 512 units",
    "shallow-1024": "shallow net of 1,024 units",
    "svm": "linear SVM",
}
INPUTS = {"colour": "colour", "grey": "grey", "binary": "black and white (WAN)", "iepalm": "IEPalm"}
SAMPLINGS = {
    "original": "original sampling",
    "undersample": "undersampled",
    "weights": "class weights",
    "oversample": "oversampled",
}
OPTIMISERS = {"adam": "Adam", "sgd": "SGD with momentum 0.9"}
SCHEDULES = {
    "one-cycle": "up, then down to 0",
    "cosine": "cosine, down to 0",
    "constant": "constant",
    "plateau": "a fifth after 10 idle epochs",
}


@dataclass(frozen=True)
class Recipe:
    """Flat and JSON-able, so that a run can record it. The defaults are the `default` preset."""

    model: str = "residual"
    strategy: str = "scratch"
    weights: str = ""  # a repository on the hub, an absolute path or "run:12"; empty for the model's published ones
    top: str = "linear"
    head_epochs: int = 0  # in which the top first learns alone, on frozen features

    input: str = "colour"
    size: int | None = None  # the edge, in pixels, of the square that the network sees; None: as for epochs
    margin: float = 0.0  # padding on each side, as a share of the crop's long edge
    stretch: float = 0.5  # 0 keeps the crop's proportions, 1 fills the square
    sampling: str = "original"
    samples_a_sign: int = 1000  # when oversampling
    test_samples_a_sign: int = 0  # for a second figure, on an oversampled test side

    epochs: int | None = None  # None: chosen from the set's size
    effort: float = 1.0  # multiplies the epochs that are so chosen
    batch_size: int | None = None  # None: as for epochs
    optimiser: str = "adam"
    learning_rate: float = 1e-2
    muon_rate: float = 0.05  # the convolutions' rate under Muon; 0 leaves them to the optimiser
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    # With a patience, stop after that many epochs without a lower validation loss and keep the most accurate epoch.
    patience: int | None = None
    # The last share of the epochs also learns from the validation side, and so reports no validation figures.
    refit: float = 0.5

    # Each sample is redrawn within these bounds at every step.
    rotation: float = 7.0  # degrees
    shift: float = 0.05  # share of the edge
    zoom: float = 0.1
    shear: float = 0.07
    elastic: float = 0.025  # share of the edge
    crop: float = 0.0  # share of the area that may be cut away
    flip: float = 0.0  # share of the samples; none by default, because a mirrored glyph may be another sign
    blur: float = 0.0  # the share of samples made to look like a coarser scan
    noise: float = 0.0  # standard deviation, on a scale to 1
    rand_augment: int = 0  # magnitude, to 30
    mixup: float = 0.0  # α
    cutmix: float = 0.0  # α
    dropout: float = 0.0
    stochastic_depth: float = 0.0

    glance_zoom: float = 0.08  # a prediction also looks this much closer and farther; 0 looks once
    recall: float = 0.0  # the share of a prediction that comes from its likeness to remembered training glyphs
    balance: float = 0.2  # how far predictions discount a sign for being frequent: 1 takes all as equally likely

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.model]

    @property
    def title(self) -> str:
        manner = STRATEGIES[self.strategy] if self.architecture.has_network else TOPS[self.top]
        return ", ".join([self.architecture.title, manner, *([INPUTS[self.input]] if self.input != "colour" else [])])

    @property
    def learns_from_vectors(self) -> bool:
        """Whether each glyph is looked at once, and only the top learns."""
        return self.strategy == "frozen" or not self.architecture.has_network

    @property
    def earlier_run(self) -> int | None:
        match = re.fullmatch(r"run: ?(\d{1,15})", self.weights)
        return int(match[1]) if match else None

    @property
    def published_weights(self) -> str:
        """The repository or path that it starts from, if it does."""
        if self.strategy == "scratch" or self.earlier_run is not None:
            return ""
        return self.weights or self.architecture.repository

    @property
    def fault(self) -> str:
        """Why these settings cannot go together. Empty where they can."""
        if self.model not in ARCHITECTURES:
            return f"There is no model called “{self.model}”. The models are: {', '.join(ARCHITECTURES)}."
        model, afresh = self.architecture, self.strategy == "scratch"
        faults = {
            f"{model.title} is a fixed descriptor with nothing to tune. Choose “from scratch”.": (
                not model.has_network and not afresh
            ),
            "Training from scratch would ignore the weights that are named. Choose what is to learn.": (
                afresh and self.weights
            ),
            f"{model.title} has no published weights. Train it from scratch, or start from an earlier run.": (
                not afresh and not model.repository and self.earlier_run is None
            ),
            "An SVM needs a descriptor or frozen features.": self.top == "svm" and not self.learns_from_vectors,
            "Only a network that is tuned can give its classifier a head start.": (
                self.head_epochs and (afresh or self.learns_from_vectors)
            ),
            "Recall needs a network that learns. It does not go with a descriptor or frozen features.": (
                self.recall and self.learns_from_vectors
            ),
            model.refuse_size(self.size): self.size and self.size not in model.sizes,
            "A recipe cannot both stop early on the validation glyphs and learn from them.": (
                self.patience and self.refit
            ),
            "The learning rate and the effort must be above 0.": self.learning_rate <= 0 or self.effort <= 0,
        }
        return next((message for message, applies in faults.items() if applies), "")

    def check(self) -> None:
        if self.fault:
            raise Refusal(self.fault)
