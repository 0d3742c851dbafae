"""Laying a file's coordinates on the upright image."""

from collections.abc import Callable

import numpy as np
import shapely

from glyphlab.errors import Refusal

Size = tuple[int, int]
Move = Callable[[shapely.Geometry], shapely.Geometry]

# For each EXIF orientation that turns the image on its side: whether x and y are mirrored after being swapped.
_MIRRORED = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def fitting(stated: Size | None, actual: Size, orientation: int, elastic: bool = False) -> Move | None:
    """How to move regions that were measured on an image of the `stated` size. None where they fit as they are."""
    if stated is None or stated == actual:
        return None
    if (
        not elastic and orientation in _MIRRORED and stated == actual[::-1]
    ):  # the tool ignored the photograph's rotation
        mirrored = np.array(_MIRRORED[orientation])
        return lambda region: shapely.transform(
            region, lambda xy: np.where(mirrored, actual - xy[:, ::-1], xy[:, ::-1])
        )
    scale = np.divide(actual, stated)
    if not elastic and abs(scale[0] / scale[1] - 1) > 0.02:
        raise Refusal(
            f"what was drawn on {stated[0]} × {stated[1]} pixels is left out, "
            f"as the image has {actual[0]} × {actual[1]}"
        )
    return lambda region: shapely.transform(region, lambda xy: xy * scale)
