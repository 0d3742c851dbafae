"""From framed pixels to the numbers that a network takes."""

from torch import Tensor

# In grey levels. Keeps the grain of a blank crop from being amplified into strokes.
_LEAST_CONTRAST = 4.0


def standardise(squares: Tensor) -> Tensor:
    """uint8 n × size × size × 3 to float n × 3 × size × size, each image freed of its own lighting."""
    images = squares.permute(0, 3, 1, 2).float()
    images = images - images.mean(dim=(2, 3), keepdim=True)
    contrast = images.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
    return images / (contrast + _LEAST_CONTRAST)
