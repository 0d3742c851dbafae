"""From framed pixels to the numbers that a network takes."""

from torch import Tensor

from training.engine.architectures import Statistics

# In grey levels. Keeps the grain of a blank crop from being amplified into strokes.
_LEAST_CONTRAST = 4.0


def standardise(squares: Tensor, statistics: Statistics | None = None) -> Tensor:
    """Levels to 255, n × size × size × 3, to float n × 3 × size × size.

    Published weights expect the `statistics` that they learnt with. Without any, each image is freed of its lighting.
    """
    images = squares.permute(0, 3, 1, 2).float()
    if statistics:
        mean, deviation = 255 * images.new_tensor(statistics)[..., None, None]
        return (images - mean) / deviation
    images = images - images.mean(dim=(2, 3), keepdim=True)
    contrast = images.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
    return images / (contrast + _LEAST_CONTRAST)
