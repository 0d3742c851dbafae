"""Fitting a crop of any size into the square that a network sees. Free of torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from training.engine.enhancement import INPUTS


@dataclass(frozen=True)
class Placement:
    """Where a crop lies in its square, in the square's pixels."""

    top: int
    left: int
    height: int
    width: int


@dataclass(frozen=True)
class Framing:
    """Depends on a crop's proportions and never on its pixel size, which changes with the scanner."""

    size: int
    margin: float
    stretch: float
    input: str = "colour"

    def place(self, height: int, width: int) -> Placement:
        room = self.size / (1 + 2 * self.margin)
        long_edge = max(height, width)
        height, width = (max(1, round(room * (edge / long_edge) ** (1 - self.stretch))) for edge in (height, width))
        return Placement((self.size - height) // 2, (self.size - width) // 2, height, width)

    def squares(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        """uint8, crops × size × size × 3. The padding takes the mean colour of the crop's rim."""
        squares = np.empty((len(crops), self.size, self.size, 3), np.uint8)
        for square, crop in zip(squares, crops, strict=True):
            at = self.place(*crop.shape[:2])
            image = Image.fromarray(INPUTS[self.input](crop) if self.input in INPUTS else crop)
            # Pillow filters when it shrinks and interpolates when it enlarges, so resolutions end up alike.
            scaled = np.atleast_3d(np.asarray(image.resize((at.width, at.height), Image.Resampling.BICUBIC)))
            # The median would jump between ink and paper where a tight box runs along a stroke.
            rim = np.concatenate([scaled[0], scaled[-1], scaled[:, 0], scaled[:, -1]])
            square[:] = rim.mean(axis=0).round()
            square[at.top : at.top + at.height, at.left : at.left + at.width] = scaled
        return squares
