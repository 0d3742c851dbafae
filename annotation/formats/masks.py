"""From pixel masks to regions."""

import numpy as np
import shapely
from pycocotools import mask as run_lengths

from annotation.geometry import Region, areas_of
from annotation.images import MAX_PIXELS
from glyphlab.errors import Refusal


def decode_runs(counts: str | list[int], height: int, width: int) -> np.ndarray:
    if not (height > 0 and width > 0 and height * width <= MAX_PIXELS):
        raise Refusal("its mask has an impossible size")
    encoded = {"counts": counts, "size": [height, width]}
    if isinstance(counts, list):
        encoded = run_lengths.frPyObjects(encoded, height, width)
    return run_lengths.decode(encoded)


def trace(mask: np.ndarray) -> Region:
    """Exactly the set pixels, holes and all: the union of each row's runs."""
    steps = np.diff(np.pad(mask.astype(bool).view(np.int8), ((0, 0), (1, 1))), axis=1)
    rows, starts = np.nonzero(steps == 1)
    ends = np.nonzero(steps == -1)[1]
    return areas_of(shapely.union_all(shapely.box(starts, rows, ends, rows + 1)).simplify(0))
