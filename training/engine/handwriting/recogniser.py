"""A trained network with its alphabet: from an image to text. It loads from one safetensors file, without Django."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from annotation.images import admit
from training.engine.checkpoints import Checkpoint, loading_a_model
from training.engine.devices import mixed_precision
from training.engine.handwriting.decoding import Line, as_text, decode
from training.engine.handwriting.ink import busiest_window, ink_of, strokes_of
from training.engine.handwriting.networks import build_network
from training.engine.handwriting.recipes import TextRecipe

_SMALLEST_WRITING, _SIZE_STEP = 10, 1.1  # line heights that are tried, in the image's pixels
_MOST_HEIGHTS_ACROSS, _TRIAL_WINDOW = 200, (5, 16)  # the window is in line heights, down and across
_TRIAL_ZOOMS, _FEW_CHARACTERS, _EQUALLY_WELL, _LEGIBLE = (0.95, 1.05), 10, 0.06, 0.35


@dataclass
class Recogniser:
    recipe: TextRecipe
    alphabet: str
    right_to_left: bool  # such writing is mirrored for the network, which reads from the left
    device: str = "cpu"

    def __post_init__(self) -> None:
        network = build_network(self.recipe, len(self.alphabet))
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def description(self) -> dict[str, Any]:
        return {"recipe": asdict(self.recipe), "alphabet": self.alphabet, "right_to_left": self.right_to_left}

    def dump(self) -> bytes:
        return Checkpoint({"weights": self.network.state_dict()}, self.description()).dump()

    @classmethod
    def load(cls, model: bytes | str | Path, device: str = "cpu") -> "Recogniser":
        """From a model's or a checkpoint's bytes, or its path."""
        with loading_a_model("handwriting", device):
            saved = Checkpoint.load(model if isinstance(model, bytes) else Path(model).read_bytes())
            facts = saved.facts
            recogniser = cls(TextRecipe(**facts["recipe"]), facts["alphabet"], facts["right_to_left"], device)
            recogniser.network.load_state_dict(saved.tensors["weights"])
        return recogniser

    def ink(self, grey: np.ndarray, line_height: float) -> np.ndarray:
        """What the network sees of an image whose lines are so many pixels high."""
        ink = ink_of(grey, self.recipe.line_height / line_height, self.recipe.line_height)
        return ink[:, ::-1] if self.right_to_left else ink

    def grid_of(self, ink: np.ndarray) -> tuple[int, int]:
        """The output's rows and columns."""
        return math.ceil(ink.shape[0] / self.recipe.cell[0]), math.ceil(ink.shape[1] / self.recipe.cell[1])

    def forward(self, batch: np.ndarray) -> Tensor:
        images = torch.from_numpy(batch).to(self.device).contiguous(memory_format=torch.channels_last)
        with mixed_precision(self.device):
            return self.network(images).float()

    @torch.no_grad()
    def scores(self, ink: np.ndarray) -> Tensor:
        """rows × columns × classes."""
        (rows, columns), (height, width) = self.grid_of(ink), self.recipe.cell
        # With a margin, as in training, and in few sizes, as each new one costs the convolutions a new plan.
        sheet = np.zeros((1, 1, (rows + 2) * height, math.ceil((columns + 8) / 32) * 32 * width), np.float32)
        sheet[0, 0, height : height + ink.shape[0], 4 * width : 4 * width + ink.shape[1]] = ink / np.float32(255)
        self.network.eval()
        return self.forward(sheet)[0, 1 : 1 + rows, 4 : 4 + columns]

    def decode(self, probabilities: Tensor, *, one_line: bool) -> list[Line]:
        rows_a_line = self.recipe.line_height / self.recipe.cell[0]
        return decode(probabilities.cpu().numpy(), self.alphabet, one_line=one_line, rows_a_line=rows_a_line)

    def read(self, ink: np.ndarray, *, one_line: bool) -> list[Line]:
        return self.decode(self.scores(ink).softmax(2), one_line=one_line)

    def line_height_of(self, grey: np.ndarray) -> float:
        """The size of the writing, found by trial."""
        strokes = strokes_of(grey)
        least = max(_SMALLEST_WRITING, grey.shape[1] / _MOST_HEIGHTS_ACROSS)
        steps = np.arange(max(math.ceil(math.log(1.5 * grey.shape[0] / least, _SIZE_STEP)), 1))
        evidence: dict[int, float] = {}

        def best_of(more: Iterable[int]) -> int:
            for step in sorted(set(more) - evidence.keys()):
                evidence[step] = self._legibility(grey, strokes, least * _SIZE_STEP**step)
            # On a blank page all sizes tie. Taken for the smallest writing, it would be enlarged to gigabytes.
            return max(evidence, key=lambda step: (evidence[step], step))

        for stride in (4, 2):  # a network that has seen one size only can fall between the first trials
            if evidence[best := best_of(steps[::stride])] >= _LEGIBLE:
                break
        for stride in (2, 1):
            best = best_of([best - stride, best + stride])
        # A range of sizes reads about equally well, and its middle is safer than its highest point.
        near = {step: math.exp(value / _EQUALLY_WELL) for step, value in evidence.items() if abs(step - best) <= 4}
        return float(least * _SIZE_STEP ** np.average(list(near), weights=list(near.values())))

    def _legibility(self, grey: np.ndarray, strokes: np.ndarray, line_height: float) -> float:
        """Where the image has most strokes. A network can be sure of nonsense, but a slight zoom changes which."""
        height, width = np.minimum(grey.shape, np.multiply(_TRIAL_WINDOW, line_height).astype(int))
        top, left = busiest_window(strokes, grey.shape, height, width)
        window = grey[top : top + height, left : left + width]
        near, far = (self.read(self.ink(window, line_height * zoom), one_line=False) for zoom in _TRIAL_ZOOMS)
        certainties = np.concatenate([[], *(line.certainties for line in near + far)])
        disagreement = Levenshtein.distance(as_text(near), as_text(far))
        return float(((certainties**2).sum() - 2 * disagreement) / (len(certainties) + _FEW_CHARACTERS))

    def read_scan(self, grey: np.ndarray) -> tuple[list[Line], float]:
        """Its lines, and their height in its pixels."""
        height = self.line_height_of(grey)
        one_line = self.recipe.loss == "ctc" and grey.shape[0] < 2 * height
        return self.read(self.ink(grey, height), one_line=one_line), height

    def transcribe(self, image: Image.Image | str | Path) -> str:
        """A line, a paragraph or a column of text, scanned at any resolution."""
        upright = image if isinstance(image, Image.Image) else admit(Path(image).read_bytes()).image
        return as_text(self.read_scan(np.asarray(upright.convert("L")))[0])
