"""Heatmaps painted over their crops. Free of torch."""

import numpy as np

IMPORTANT, VERY_IMPORTANT = 0.5, 0.75
_YELLOW = (255, 221, 0)
_RED = (240, 30, 20)
_OPACITY = 0.75
_ON_BLACK = 0.35  # the colour's brightness on black ink, where it would otherwise vanish


def two_colour(crop: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The overlay that raters see (Can et al., 2018): yellow for important, red for very important. uint8 RGB."""
    if heat.shape != crop.shape[:2]:
        raise ValueError(f"a heatmap of shape {heat.shape} does not lie on a crop of shape {crop.shape}")
    # Like a highlighter, the colour takes the brightness of what is beneath, so that strokes stay dark.
    grey = crop.mean(axis=2, keepdims=True)
    brightness = _ON_BLACK + (1 - _ON_BLACK) * grey / max(grey.max(), 1)
    colour = np.where(heat[..., None] >= VERY_IMPORTANT, _RED, _YELLOW)
    painted = _OPACITY * colour * brightness + (1 - _OPACITY) * crop
    return np.where(heat[..., None] >= IMPORTANT, painted.round().astype(np.uint8), crop)
