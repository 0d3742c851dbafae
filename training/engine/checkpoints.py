"""A training's state at the end of an epoch, as a safetensors file."""

from dataclasses import dataclass
from typing import Any

from safetensors import torch as safetensors
from torch import Tensor

from training.engine.archives import as_metadata, read_description

Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    tensors: dict[str, Tensors]  # by owner: the network, the optimiser, the best epoch so far
    facts: dict[str, Any]

    def dump(self) -> bytes:
        flat = {f"{owner}/{name}": value for owner, group in self.tensors.items() for name, value in group.items()}
        return dump_tensors(flat, self.facts)

    @classmethod
    def load(cls, data: bytes) -> "Checkpoint":
        tensors: dict[str, Tensors] = {}
        for key, value in safetensors.load(data).items():
            owner, name = key.split("/", 1)
            tensors.setdefault(owner, {})[name] = value
        return cls(tensors, read_description(data))


def dump_tensors(tensors: Tensors, description: dict[str, Any]) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.save(plain, as_metadata(description))
