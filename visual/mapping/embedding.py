"""From feature vectors to places on a plane, nearest neighbours and sprite sheets. Plain arrays, without Django."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from openTSNE import TSNE
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from glyphlab.errors import Refusal
from glyphlab.progress import Progress

DIMENSIONS = 50
PERPLEXITY = 30
NEIGHBOURS = 8
EARLY_STEPS, LATE_STEPS, STEPS_A_REPORT = 250, 500, 25
SHEET_EDGE = 2048  # any phone can hold a picture of that size


def condensed(features: np.ndarray, seed: int = 0) -> np.ndarray:
    """Unit length, so that ink density counts for little, then the leading principal components."""
    units = normalize(features)
    if not np.ptp(units, axis=0).any():
        raise Refusal("By this measure the glyphs all look the same, so there is no map. Choose another.")
    return PCA(DIMENSIONS, random_state=seed).fit_transform(units) if min(units.shape) > DIMENSIONS else units


def nearest(among: np.ndarray, to: np.ndarray | None = None, count: int = NEIGHBOURS) -> np.ndarray:
    """Indices, nearest first. Without `to`, each point's own neighbours."""
    search = NearestNeighbors(n_neighbors=min(count, len(among) - (to is None)), algorithm="brute").fit(among)
    return np.asarray(search.kneighbors(to, return_distance=False))


def t_sne(points: np.ndarray, progress: Progress, seed: int = 0) -> np.ndarray:
    """Places within the unit square."""
    reports = iter(range(STEPS_A_REPORT, 10**6, STEPS_A_REPORT))
    tsne = TSNE(
        perplexity=min(PERPLEXITY, (len(points) - 1) / 3),
        early_exaggeration_iter=EARLY_STEPS,
        n_iter=LATE_STEPS,
        callbacks=lambda *_: progress(next(reports) / (EARLY_STEPS + LATE_STEPS), "Laying out"),
        callbacks_every_iters=STEPS_A_REPORT,
        n_jobs=-1,
        random_state=seed,
    )
    places = np.asarray(tsne.fit(points))
    centred = places - (places.min(axis=0) + places.max(axis=0)) / 2
    return centred / max(np.ptp(places, axis=0).max(), 1e-9) + 0.5


def sprite_edge(count: int) -> int:
    return 64 if count <= 4096 else 32


def sprite_sheets(crops: Sequence[np.ndarray]) -> Iterator[Image.Image]:
    """The crops in squares, row by row and sheet by sheet."""
    edge = sprite_edge(len(crops))
    across = SHEET_EDGE // edge
    for start in range(0, len(crops), across**2):
        some = crops[start : start + across**2]
        sheet = Image.new("RGB", (SHEET_EDGE, math.ceil(len(some) / across) * edge), "white")
        for index, crop in enumerate(some):
            scale = edge / max(crop.shape[:2])
            size = max(1, round(crop.shape[1] * scale)), max(1, round(crop.shape[0] * scale))
            sprite = Image.fromarray(crop).resize(size, Image.Resampling.BILINEAR)
            left, top = index % across * edge + (edge - size[0]) // 2, index // across * edge + (edge - size[1]) // 2
            sheet.paste(sprite, (left, top))
        yield sheet
