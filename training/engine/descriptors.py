"""The shape descriptors of Can, Odobez and Gatica-Perez (2017, section VIII). Free of torch.

HOOSC is the histogram of orientations shape context of Roman-Rangel et al., counted into a bag of words.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from training.engine.enhancement import grey, otsu
from training.engine.framing import Framing

SIZE = 224
HOG_LENGTH = 11_520
WORDS = 4000
_HOG_CELLS = (13, 24)  # pixels
_RINGS, _SECTORS, _ORIENTATIONS = 2, 8, 8
HOOSC_LENGTH = _RINGS * _SECTORS * _ORIENTATIONS
_PIVOTS = 400
_MOST_VOCABULARY_SAMPLES = 40 * WORDS


def describe(name: str, crops: Sequence[np.ndarray], seed: int = 0) -> np.ndarray:
    """float32, one "hog" or "hoosc" vector a crop. HOOSC learns its vocabulary from these same crops."""
    framing = Framing(SIZE, margin=0.0, stretch=0.0)
    squares = (framing.squares([crop])[0] for crop in crops)
    if name == "hog":
        return np.stack([hog(square) for square in squares])
    vocabulary = learn_vocabulary(crops, framing, seed)
    return np.stack([bag_of_words(square, vocabulary) for square in squares])


def hog(square: np.ndarray) -> np.ndarray:
    """Blocks of 2 × 2 cells with 9 orientations, at two cell sizes: 16 × 16 and 8 × 8 blocks on 224 px."""
    dy, dx = (np.zeros(square.shape[:2], np.float32) for _ in range(2))
    levels = grey(square).astype(np.float32)
    dy[1:-1], dx[:, 1:-1] = levels[2:] - levels[:-2], levels[:, 2:] - levels[:, :-2]
    strength, direction = np.hypot(dx, dy), (np.degrees(np.arctan2(dy, dx)) % 180 // 20).astype(np.int64) % 9
    return _with_peak_of_one(np.concatenate([_hog_level(strength, direction, cell) for cell in _HOG_CELLS]))


def _hog_level(strength: np.ndarray, direction: np.ndarray, cell: int) -> np.ndarray:
    # scikit-image gives the same numbers, and takes ten times as long over its loop of blocks.
    count = len(strength) // cell
    of_pixel = np.arange(count * cell) // cell
    covered = slice(count * cell), slice(count * cell)
    bins = (of_pixel[:, None] * count + of_pixel) * 9 + direction[covered]
    cells = np.bincount(bins.ravel(), strength[covered].ravel(), count * count * 9).reshape(count, count, 9) / cell**2
    blocks = np.concatenate([cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]], axis=2)

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.sqrt(np.square(vectors).sum(axis=2, keepdims=True) + 1e-10)

    return unit(unit(blocks).clip(max=0.2)).ravel()


def skeleton(square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strokes' centre lines: points as (x, y), and each one's direction from 0 to π."""
    from skimage.morphology import skeletonize  # slow to import, and only HOOSC needs it

    ink = cv2.morphologyEx(255 - otsu(_without_filling(grey(square))), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    lines = skeletonize(ink > 0).astype(np.float32)
    rows, columns = np.nonzero(lines)
    # A line runs across the main axis of its gradients.
    smooth = cv2.GaussianBlur(lines, (0, 0), 1)
    dx, dy = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    cosine, sine = (cv2.GaussianBlur(term, (0, 0), 2)[rows, columns] for term in (dx * dx - dy * dy, 2 * dx * dy))
    return np.stack([columns, rows], axis=1).astype(np.float32), (np.arctan2(sine, cosine) / 2 + np.pi / 2) % np.pi


def _without_filling(levels: np.ndarray) -> np.ndarray:
    """The even colour round a padded or masked glyph may be dark, and must not pass for ink."""
    filling = levels == levels[0, 0]
    if filling.all() or not (filling[0].all() or filling[:, 0].all()):
        return levels
    paper = np.percentile(levels[~filling], 75)
    if paper <= levels[0, 0]:
        return levels
    regions = cv2.connectedComponents(filling.astype(np.uint8))[1]
    outside = filling & np.isin(regions, [regions[0, 0], regions[-1, -1]])
    return np.where(cv2.dilate(outside.astype(np.uint8), np.ones((9, 9), np.uint8)), np.uint8(paper), levels)


def hoosc(points: np.ndarray, directions: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """pivots × 128: two rings of eight sectors, each with a histogram of the directions of the points in it.

    The inner ring reaches the mean distance from pivots to points, and the outer one twice that, which takes in
    nearly the whole glyph. Each ring sums to 1. Sectors and directions are centred on the axes.
    """
    dx, dy = (points[None, :, axis] - points[pivots, None, axis] for axis in (0, 1))
    distance = np.sqrt(dx * dx + dy * dy)
    counted = distance > 0
    if not counted.any():
        return np.zeros((len(pivots), HOOSC_LENGTH), np.float32)
    reach = distance.sum() / counted.sum()
    counted &= distance <= 2 * reach
    sector = np.rint(np.arctan2(dy, dx) * (_SECTORS / (2 * np.pi))).astype(np.int32) % _SECTORS
    orientation = np.rint(directions * (_ORIENTATIONS / np.pi)).astype(np.int32) % _ORIENTATIONS
    ring = np.arange(len(pivots), dtype=np.int32)[:, None] * _RINGS + (distance > reach)
    bins = (ring * _SECTORS + sector) * _ORIENTATIONS + orientation
    counts = np.bincount(bins[counted], minlength=len(pivots) * HOOSC_LENGTH).reshape(len(pivots), _RINGS, -1)
    return (counts / counts.sum(axis=2, keepdims=True).clip(1)).reshape(len(pivots), -1).astype(np.float32)


def _local_descriptors(square: np.ndarray, share: float = 1.0) -> np.ndarray:
    points, directions = skeleton(square)
    wanted = min(len(points), max(_PIVOTS, len(points) // 10))
    # Drawn alike every time, so that a glyph always gets the same answer.
    pivots = np.random.default_rng(0).permutation(len(points))[: int(np.ceil(share * wanted))]
    return hoosc(points, directions, pivots)


def learn_vocabulary(
    crops: Sequence[np.ndarray], framing: Framing, seed: int, progress: Callable[[], None] = lambda: None
) -> np.ndarray:
    """WORDS × 128, by k-means on a tenth of the descriptors of 80 % of the crops. A small set repeats its words."""
    from sklearn.cluster import MiniBatchKMeans  # slow to import

    most = min(int(np.ceil(0.8 * len(crops))), _MOST_VOCABULARY_SAMPLES // (_PIVOTS // 10))
    found = [np.zeros((1, HOOSC_LENGTH), np.float32)]
    for index in np.random.default_rng(seed).permutation(len(crops))[:most].tolist():
        found.append(_local_descriptors(framing.squares([crops[index]])[0], share=0.1))
        progress()
    words = np.concatenate(found)
    if len(words) > WORDS:
        means = MiniBatchKMeans(WORDS, init="random", n_init=1, batch_size=WORDS, max_iter=5, random_state=seed)
        words = means.fit(words).cluster_centers_
    return np.resize(words, (WORDS, HOOSC_LENGTH)).astype(np.float32)


def bag_of_words(square: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """How often each word is the nearest, by L1 distance, to one of the glyph's descriptors."""
    if not len(descriptors := _local_descriptors(square)):
        return np.zeros(len(vocabulary), np.float32)
    nearest = cv2.batchDistance(descriptors, vocabulary, cv2.CV_32F, normType=cv2.NORM_L1, K=1)[1]
    return _with_peak_of_one(np.bincount(nearest.ravel(), minlength=len(vocabulary)))


def _with_peak_of_one(vector: np.ndarray) -> np.ndarray:
    return (vector / (vector.max() or 1)).astype(np.float32)
