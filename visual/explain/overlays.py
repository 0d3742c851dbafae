"""Heatmaps painted over their crops. Free of torch."""

import numpy as np

IMPORTANT, VERY_IMPORTANT = 0.5, 0.75
DEFAULT_STYLE = "two-colour"
STYLES = {"two-colour": "yellow and red", "continuous": "continuous (viridis)"}
_YELLOW = (255, 221, 0)
_RED = (240, 30, 20)
_OPACITY = 0.75
_ON_BLACK = 0.35  # the colour's brightness on black ink, where it would otherwise vanish


def two_colour(crop: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The overlay that raters see (Can et al., 2018): yellow for important, red for very important. uint8 RGB."""
    grey = _grey(crop, heat)
    painted, coloured = crop.copy(), heat >= IMPORTANT
    colours = np.array([_YELLOW, _RED], np.float32)[(heat[coloured] >= VERY_IMPORTANT).astype(int)]
    painted[coloured] = (_OPACITY * _highlighted(colours, grey[coloured]) + (1 - _OPACITY) * crop[coloured]).round()
    return painted


def continuous(crop: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """All of the map in viridis, which reads the same with any colour vision. uint8 RGB."""
    import cv2  # slow to import

    grey = _grey(crop, heat)
    colours = cv2.applyColorMap((heat * 255).round().astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1]
    return (_OPACITY * _highlighted(colours, grey) + (1 - _OPACITY) * 255 * grey).round().astype(np.uint8)


PAINTERS = {"two-colour": two_colour, "continuous": continuous}


def _grey(crop: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """From 0 to 1 at the crop's brightest, with one channel."""
    if heat.shape != crop.shape[:2]:
        raise ValueError(f"a heatmap of shape {heat.shape} does not lie on a crop of shape {crop.shape}")
    total = crop[..., :1].astype(np.float32) + crop[..., 1:2] + crop[..., 2:]
    return np.asarray(total / max(total.max(), 1))


def _highlighted(colours: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Like a highlighter, the colour takes the brightness of what is beneath, so that strokes stay dark."""
    return np.asarray(colours * (_ON_BLACK + (1 - _ON_BLACK) * grey))
