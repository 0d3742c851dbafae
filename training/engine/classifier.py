"""A network together with all that is needed to use it: its preprocessing and its signs' names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import torch as safetensors
from torch import Tensor

from annotation.images import admit
from training.engine.architectures import ARCHITECTURES, Statistics
from training.engine.archives import read_description
from training.engine.augmentation import zoom
from training.engine.calibration import softmax
from training.engine.checkpoints import dump_tensors, loading_a_model
from training.engine.descriptors import bag_of_words, hog
from training.engine.devices import mixed_precision
from training.engine.framing import Framing
from training.engine.inputs import standardise
from training.engine.masking import pad_unmasked
from training.engine.metrics import likeliest
from training.engine.networks.registry import build_network
from training.engine.recall import Recall

# Bounds the memory of a batch whatever the image size.
_PIXELS_A_BATCH = 2**17
_LEAST_BATCH = 8
_RECALL = "recall."


class Classifier:
    """Starts with random or published weights: `loop.train`, `open` and `load` give trained ones."""

    def __init__(
        self,
        model: str,
        framing: Framing,
        signs: Sequence[str],
        *,
        top: str = "linear",
        statistics: Statistics | None = None,
        masked: bool = False,
        glance_zoom: float = 0.0,
        temperature: float = 1.0,
        offsets: Sequence[float] | None = None,
        device: str = "cpu",
        **building: Any,
    ) -> None:
        self.model = model
        self.framing = framing
        self.signs = tuple(signs)
        self.top = top
        self.statistics = statistics  # by which images are normalised; None: each by its own
        self.masked = masked  # whether it learnt from masked, padded crops
        self.glance_zoom = glance_zoom
        self.temperature = temperature  # divides the logits
        self.offsets = list(offsets or [0.0] * len(signs))  # are then added to them
        self.recall: Recall | None = None
        self.device = device
        self.network = build_network(model, len(self.signs), framing.size, top=top, **building).eval()
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def has_network(self) -> bool:
        return ARCHITECTURES[self.model].has_network

    @property
    def batch_size(self) -> int:
        return max(_LEAST_BATCH, _PIXELS_A_BATCH // self.framing.size**2)

    def framed(self, crops: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """The crops' squares, in order, a few at a time."""
        for start in range(0, len(crops), self.batch_size):
            yield self.framing.squares(crops[start : start + self.batch_size])

    def batches(self, crops: Sequence[np.ndarray]) -> Iterator[Tensor]:
        """The crops as the network takes them: images, or for HOG and HOOSC their descriptors."""
        for squares in self.framed(crops):
            if self.has_network:
                yield standardise(torch.from_numpy(squares).to(self.device), self.statistics)
            else:
                yield torch.from_numpy(np.stack([self._describe(square) for square in squares])).to(self.device)

    def _describe(self, square: np.ndarray) -> np.ndarray:
        if self.model == "hog":
            return hog(square)
        return bag_of_words(square, self.network.get_buffer("vocabulary").cpu().numpy())

    def feature_batches(self, crops: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        body = self.network.body
        for batch in self.batches(crops):
            with torch.no_grad(), mixed_precision(self.device):
                vectors = body(batch)
            yield vectors.float().cpu().numpy()

    def features(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        """float32, crops × width: the vectors that the top classifies."""
        return np.concatenate(list(self.feature_batches(crops))) if len(crops) else np.empty((0, 0), np.float32)

    def logits(self, batch: Tensor) -> Tensor:
        glances = [batch]
        if self.glance_zoom and self.has_network:
            glances += [zoom(batch, 1 - self.glance_zoom), zoom(batch, 1 + self.glance_zoom)]
        with torch.no_grad(), mixed_precision(self.device):
            vectors = list(map(self.network.body, glances))
            logits = torch.stack([self.network.top(each).float() for each in vectors]).mean(dim=0)
        return self.recall.blend(logits, vectors[0]) if self.recall else logits

    def probabilities(
        self, crops: Sequence[np.ndarray], progress: Callable[[float], None] = lambda done: None
    ) -> np.ndarray:
        """float32, crops × signs, calibrated. The crops are cut as the training's were."""
        found, offsets = np.empty((len(crops), len(self.signs)), np.float32), np.array(self.offsets, np.float32)
        for start, batch in zip(range(0, len(crops), self.batch_size), self.batches(crops), strict=True):
            found[start : start + len(batch)] = softmax(self.logits(batch).cpu().numpy() / self.temperature + offsets)
            progress(start / len(crops))
        return found

    def predict(self, images: Sequence[str | Path | np.ndarray]) -> list[list[dict[str, Any]]]:
        """The five likeliest signs of each image file or RGB array, which is cut close round one glyph."""
        crops = [each if isinstance(each, np.ndarray) else _read(Path(each)) for each in images]
        probabilities = self.probabilities([pad_unmasked(crop) for crop in crops] if self.masked else crops)
        return [
            [{"sign": self.signs[label], "probability": chance} for label, chance in likeliest(row)]
            for row in probabilities
        ]

    def dump(self) -> bytes:
        """One safetensors file."""
        plain = ("model", "signs", "top", "statistics", "masked", "glance_zoom", "temperature", "offsets")
        description = {name: getattr(self, name) for name in plain} | {"framing": asdict(self.framing)}
        remembered = {_RECALL + name: value for name, value in vars(self.recall).items()} if self.recall else {}
        return dump_tensors(self.network.state_dict() | remembered, description)

    @classmethod
    def load(cls, data: bytes, device: str = "cpu") -> "Classifier":
        with loading_a_model("glyphs", device):
            weights = safetensors.load(data)
            described = read_description(data)
            # Not from the file: a path there must not make us read another.
            classifier = cls(framing=Framing(**described.pop("framing")), **described, device=device, weights=None)
            if names := [name for name in weights if name.startswith(_RECALL)]:
                classifier.recall = Recall(**{n.removeprefix(_RECALL): weights.pop(n).to(device) for n in names})
            classifier.network.load_state_dict(weights)
        return classifier

    @classmethod
    def open(cls, path: str | Path, device: str = "cpu") -> "Classifier":
        return cls.load(Path(path).read_bytes(), device)


def _read(path: Path) -> np.ndarray:
    return np.asarray(admit(path.read_bytes()).image.convert("RGB"))
