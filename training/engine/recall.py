"""A second opinion: how like a glyph is to the three closest training glyphs of each sign, in the network's features.

One linear layer must cover all the ways of writing a sign with one direction. Remembered glyphs need not.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_CLOSEST = 3
_MOST_A_SIGN, _MOST_IN_ALL = 200, 30_000
_LIKENESS_SCALE = 12.0  # spreads cosines about as widely as logits


def glyphs_to_remember(labels: np.ndarray, sign_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Their indices, evenly spread within each sign; and for each sign a row of places among those, padded with −1."""
    most = max(_CLOSEST, min(_MOST_A_SIGN, _MOST_IN_ALL // sign_count))
    chosen: list[int] = []
    places = np.full((sign_count, most), -1)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        members = members[np.linspace(0, len(members) - 1, min(most, len(members))).round().astype(int)]
        # A sign with very few glyphs counts some of them twice.
        own = np.resize(len(chosen) + np.arange(len(members)), max(len(members), _CLOSEST))
        places[label, : len(own)] = own
        chosen += members.tolist()
    return np.array(chosen), places


@dataclass(frozen=True)
class Recall:
    share: Tensor  # of the answer
    centre: Tensor
    directions: Tensor  # from the centre, one for each remembered glyph
    places: Tensor

    @classmethod
    def of(cls, vectors: Tensor, places: np.ndarray, share: float) -> "Recall":
        centre = vectors.mean(dim=0)
        directions = functional.normalize(vectors - centre).bfloat16()
        return cls(centre.new_tensor(share), centre, directions, torch.from_numpy(places).to(vectors.device))

    def blend(self, logits: Tensor, vectors: Tensor) -> Tensor:
        cosines = functional.normalize(vectors.float() - self.centre) @ self.directions.float().T
        by_sign = functional.pad(cosines, (0, 1), value=-1.0)[:, self.places]
        return logits.lerp(_LIKENESS_SCALE * by_sign.topk(_CLOSEST).values.mean(dim=2), self.share)
