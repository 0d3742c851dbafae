"""Holding what a network learns from: on the device where it fits, and streamed from disk where it does not."""

import tempfile
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

_MOST_BYTES_IN_MEMORY = 512 * 2**20
_SHARE_OF_GPU = 0.3


class Store:
    """Rows of one shape, such as framed images or feature vectors."""

    def __init__(
        self, count: int, chunks: Iterable[np.ndarray], device: str, progress: Callable[[float], None]
    ) -> None:
        self._device = device
        self._rows = torch.empty(0)
        filled = 0
        for chunk in chunks:
            if not filled:
                self._rows = _allocate((count, *chunk.shape[1:]), chunk, device)
            self._rows[filled : filled + len(chunk)] = torch.from_numpy(chunk)
            filled += len(chunk)
            progress(filled / count)

    def __getitem__(self, indices: Tensor) -> Tensor:
        return self._rows[indices.to(self._rows.device)].to(self._device)


def _allocate(shape: tuple[int, ...], like: np.ndarray, device: str) -> Tensor:
    on_gpu = torch.device(device).type == "cuda"
    room = _SHARE_OF_GPU * torch.cuda.mem_get_info(device)[0] if on_gpu else _MOST_BYTES_IN_MEMORY
    if shape[0] * like[0].nbytes <= room:
        return torch.empty(shape, dtype=torch.from_numpy(like).dtype, device=device)
    # The system pages a mapped file in and out as needed, and removes it when the process ends, however that is.
    with tempfile.TemporaryFile() as file:
        return torch.from_numpy(np.memmap(file, like.dtype, "w+", shape=shape))
