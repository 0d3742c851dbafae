"""Everything that says how to train a recogniser. Free of torch, so that the web process can check a recipe."""

from dataclasses import dataclass, replace

NETWORKS = {"convolutional": "convolutional network", "mdlstm": "MDLSTM, as in the paper"}
LOSSES = {"ctc": "lines, with CTC", "mdcc": "paragraphs, with MDCC"}
CELL_SIDES = (2, 4, 8, 16, 32)
MDLSTM_CELL = 18  # its three subsamplings together
_EPOCHS, _CHARACTERS = 50, 10_000


@dataclass(frozen=True)
class TextRecipe:
    """Flat and JSON-able, so that a run can record it. The defaults are the `default` preset."""

    loss: str = "ctc"
    network: str = "convolutional"
    channels: int = 96  # of the convolutional network's last layers
    line_height: int = 32  # in pixels, as the network sees the writing
    cell_width: int = 4  # the pixels that one cell of the output stands for
    cell_height: int = 8

    epochs: int | None = None  # None: chosen from the set's size
    pretraining_epochs: int | None = None  # on lines, before MDCC; None: as for epochs
    batch_size: int = 4  # in lines; a paragraph counts as many as it has
    optimiser: str = "adam"
    learning_rate: float = 3e-3
    muon_rate: float = 0.03
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    dropout: float = 0.1
    distortion: float = 1.0  # how strongly each sample is redrawn at every step; 0 for not at all

    iterations: int = 10  # of belief propagation, at most
    tolerance: float = 0.05  # it stops once no cell's probabilities move further than this
    placement: float = 0.1  # the weight of the prior that lines are evenly spread

    @property
    def cell(self) -> tuple[int, int]:
        """Height and width."""
        return (MDLSTM_CELL, MDLSTM_CELL) if self.network == "mdlstm" else (self.cell_height, self.cell_width)

    @property
    def title(self) -> str:
        return f"{'MDLSTM' if self.network == 'mdlstm' else 'Convolutional'} on {LOSSES[self.loss]}"


def with_epochs(recipe: TextRecipe, characters: int) -> TextRecipe:
    """Its open numbers of epochs settled for a training side of so many characters. A larger set needs fewer."""
    usual = min(max(round(_EPOCHS * (_CHARACTERS / max(characters, 1)) ** 0.5), 10), 200)
    on_lines = usual if recipe.pretraining_epochs is None else recipe.pretraining_epochs
    epochs = recipe.epochs or (usual // 2 if on_lines else usual)
    return replace(recipe, epochs=epochs, pretraining_epochs=on_lines)


@dataclass(frozen=True)
class TextPreset:
    title: str
    description: str
    recipe: TextRecipe


_PAPER = TextRecipe(network="mdlstm", line_height=90, learning_rate=2e-3, muon_rate=0, dropout=0)
TEXT_PRESETS = {
    "default": TextPreset("Lines (CTC)", "Reads one line at a time. The quickest and most accurate.", TextRecipe()),
    "mdcc": TextPreset(
        "Paragraphs (MDCC)",
        "Reads whole paragraphs without being told where the lines are. It first learns on lines, if there are any.",
        TextRecipe(loss="mdcc"),
    ),
    "mdlstm": TextPreset(
        "Paragraphs, the paper's MDLSTM",
        "The network of Schall et al. (2018), at about 300 dpi. It takes many hours without a GPU.",
        replace(_PAPER, loss="mdcc"),
    ),
    "mdlstm-lines": TextPreset("Lines, the paper's MDLSTM", "The same network, trained on lines with CTC.", _PAPER),
}
