"""A network together with all that is needed to use it: its preprocessing and its signs' names."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors import torch as safetensors
from torch import Tensor

from glyphlab.errors import Refusal
from training.engine.archives import as_metadata, read_description
from training.engine.augmentation import zoom
from training.engine.devices import mixed_precision
from training.engine.framing import Framing
from training.engine.inputs import standardise
from training.engine.networks.registry import build_network

# Bounds the memory of a batch whatever the image size.
_PIXELS_A_BATCH = 2**17


class Classifier:
    """Starts with random weights: `loop.train` and `load` give trained ones."""

    def __init__(
        self, model: str, framing: Framing, signs: Sequence[str], *, glance_zoom: float = 0.0, device: str = "cpu"
    ) -> None:
        self.model = model
        self.framing = framing
        self.signs = tuple(signs)
        self.glance_zoom = glance_zoom
        self.device = device
        self.network = build_network(model, len(self.signs), framing.size).eval()
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batches(self, crops: Sequence[np.ndarray]) -> Iterator[Tensor]:
        """The crops as the network sees them, in order, a few at a time."""
        batch_size = max(1, _PIXELS_A_BATCH // self.framing.size**2)
        for start in range(0, len(crops), batch_size):
            squares = self.framing.squares(crops[start : start + batch_size])
            yield standardise(torch.from_numpy(squares).to(self.device))

    def probabilities(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        """float32, crops × signs."""
        if len(crops) == 0:
            return np.empty((0, len(self.signs)), np.float32)
        logits = torch.cat([self._logits(images) for images in self.batches(crops)])
        return logits.softmax(dim=1).cpu().numpy()

    def _logits(self, images: Tensor) -> Tensor:
        glances = [images]
        if self.glance_zoom:
            glances += [zoom(images, 1 - self.glance_zoom), zoom(images, 1 + self.glance_zoom)]
        with torch.no_grad(), mixed_precision(self.device):
            return torch.stack([self.network(glance).float() for glance in glances]).mean(dim=0)

    def dump(self) -> bytes:
        """One safetensors file."""
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.network.state_dict().items()}
        description = {
            "model": self.model,
            "framing": asdict(self.framing),
            "signs": self.signs,
            "glance_zoom": self.glance_zoom,
        }
        return safetensors.save(weights, as_metadata(description))

    @classmethod
    def load(cls, data: bytes, device: str = "cpu") -> "Classifier":
        try:
            weights = safetensors.load(data)
            description = read_description(data)
            model, framing, signs = description["model"], Framing(**description["framing"]), description["signs"]
            glance_zoom = description["glance_zoom"]
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise Refusal("This file is not a Glyphlab model, or it is damaged.") from error
        classifier = cls(model, framing, signs, glance_zoom=glance_zoom, device=device)
        classifier.network.load_state_dict(weights)
        return classifier
