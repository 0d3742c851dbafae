"""From a scan to what the network sees: ink on nothing, at one size of writing. Free of torch."""

import cv2
import numpy as np

_FAINTEST_INK = 0.15  # contrast is not raised beyond this, or bare paper would become noise


def ink_of(grey: np.ndarray, scale: float, line_height: int) -> np.ndarray:
    """uint8, 0 on paper however stained and 255 in the darkest strokes. `line_height` is the one after scaling."""
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    pixels = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC).astype(np.float32)
    low, middle, high = np.percentile(pixels, [2, 50, 98])
    if high - middle > 2 * (middle - low):  # light strokes on a dark ground, as in a rubbing
        pixels = 255 - pixels
    paper = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((line_height // 3 | 1,) * 2, np.uint8))
    ink = 1 - (pixels + 1) / (paper + 1)
    return (255 * (ink / max(float(np.percentile(ink, 99.5)), _FAINTEST_INK)).clip(0, 1)).astype(np.uint8)
