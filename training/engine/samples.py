"""Labelled crops with their split, and their form on disk. Free of torch."""

import json
import mmap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, overload

import numpy as np

from training.engine.archives import as_metadata, read_description, read_header

TRAIN, VALIDATION, TEST = 0, 1, 2


class LazyCrops(Sequence[np.ndarray]):
    """Crops that are read or made when they are asked for, so that a set need not fit in memory."""

    def __init__(self, count: int, crop: Callable[[int], np.ndarray]) -> None:
        self._indices, self._crop = range(count), crop

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> np.ndarray: ...
    @overload
    def __getitem__(self, index: slice) -> list[np.ndarray]: ...
    def __getitem__(self, index: int | slice) -> np.ndarray | list[np.ndarray]:
        chosen = self._indices[index]
        return list(map(self._crop, chosen)) if isinstance(chosen, range) else self._crop(chosen)


def pick(crops: Sequence[np.ndarray], indices: np.ndarray) -> LazyCrops:
    chosen = indices.tolist()
    return LazyCrops(len(chosen), lambda index: crops[chosen[index]])


def packed_crops(pixels: np.ndarray, shapes: np.ndarray) -> LazyCrops:
    """Crops whose bytes lie end to end."""
    starts, plain = [0, *shapes.prod(axis=1).cumsum().tolist()], np.asarray(pixels)
    return LazyCrops(len(shapes), lambda index: plain[starts[index] : starts[index + 1]].reshape(shapes[index]))


@dataclass(frozen=True)
class Samples:
    crops: Sequence[np.ndarray]  # uint8 RGB, height × width × 3, of any size
    labels: np.ndarray  # indices into `signs`
    sides: np.ndarray  # TRAIN, VALIDATION or TEST
    signs: tuple[str, ...]
    masked: bool = False  # cut as in `masking`, and so padded already

    def pick(self, indices: np.ndarray) -> "Samples":
        return replace(self, crops=pick(self.crops, indices), labels=self.labels[indices], sides=self.sides[indices])

    def side(self, side: int) -> "Samples":
        """The samples on one side of the split, in their order."""
        return self.pick(np.flatnonzero(self.sides == side))


def write_samples(samples: Samples, file: IO[bytes]) -> None:
    """A safetensors file, written crop by crop. The library would want all the pixels in memory at once."""
    shapes = np.array([crop.shape for crop in samples.crops]).reshape(-1, 3)
    tables = {"shapes": shapes, "labels": samples.labels, "sides": samples.sides}
    header: dict[str, Any] = {"__metadata__": as_metadata({"signs": samples.signs, "masked": samples.masked})}
    start, pixel_count = 0, int(shapes.prod(axis=1).sum())
    for name, table in tables.items():
        header[name] = {"dtype": "I64", "shape": table.shape, "data_offsets": [start, start := start + 8 * table.size]}
    header["pixels"] = {"dtype": "U8", "shape": [pixel_count], "data_offsets": [start, start + pixel_count]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    file.writelines(table.astype("<i8").tobytes() for table in tables.values())
    file.writelines(crop.tobytes() for crop in samples.crops)


def open_samples(file: IO[bytes]) -> Samples:
    """Maps the file into memory. It may be closed afterwards."""
    return load_samples(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def load_samples(data: bytes | mmap.mmap) -> Samples:
    header, body = read_header(data)

    def array(name: str, dtype: str) -> np.ndarray:
        start, end = header[name]["data_offsets"]
        return np.frombuffer(data, np.uint8, end - start, body + start).view(dtype).reshape(header[name]["shape"])

    described, crops = read_description(data), packed_crops(array("pixels", "u1"), array("shapes", "<i8"))
    return Samples(crops, array("labels", "<i8"), array("sides", "<i8"), tuple(described["signs"]), described["masked"])
