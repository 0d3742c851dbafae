"""Which hardware to compute on, and at what precision."""

from functools import cache

import torch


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


@cache
def _has_native_bfloat16(device: str) -> bool:
    # torch also accepts bfloat16 on hardware that only emulates it, where it is slower than float32.
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(torch.cpu._is_avx512_bf16_supported())
