"""Tensors in safetensors files: a model, or a training's state at the end of an epoch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors import torch as safetensors
from torch import Tensor

from glyphlab.errors import Refusal
from training.engine.archives import as_metadata, read_description
from training.engine.devices import is_lack_of_memory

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


@contextmanager
def loading_a_model(kind: str, device: str) -> Iterator[None]:
    """Refuses a file that does not hold one."""
    torch.empty(1, device=device)  # first, or a device that is missing or busy would be blamed on the file
    try:
        yield
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        if is_lack_of_memory(error):
            raise
        raise Refusal(f"This file is not a Glyphlab model of {kind}, or it is damaged.") from error
