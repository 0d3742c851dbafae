"""Which hardware to compute on, and at what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from glyphlab.errors import Refusal


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def describe_device(device: str) -> str:
    """For a run's record, such as "CPU, 2 threads, bfloat16"."""
    if torch.device(device).type == "cuda":
        hardware = torch.cuda.get_device_name(device)
    else:
        threads = torch.get_num_threads()
        hardware = f"CPU, {threads} {'thread' if threads == 1 else 'threads'}"
    return f"{hardware}, {'bfloat16' if _has_native_bfloat16(device) else 'float32'}"


def mixed_precision(device: str) -> torch.autocast:
    """A context that computes in bfloat16 where that is faster, and leaves float32 alone elsewhere."""
    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=_has_native_bfloat16(device))


def is_lack_of_memory(error: Exception) -> bool:
    # On the CPU, torch has no class of its own for this.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error)


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_lack_of_memory(error):
            raise Refusal("It ran out of memory. Choose a smaller batch size, image size or model.") from error
        raise


@cache
def _has_native_bfloat16(device: str) -> bool:
    # torch also accepts bfloat16 on hardware that only emulates it, where it is slower than float32.
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(torch.cpu._is_avx512_bf16_supported())
