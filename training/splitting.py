"""Which glyphs train a model, which tune it, and which test it."""

import numpy as np

from training.engine.samples import TEST, TRAIN, VALIDATION

UNSET = -1
PAGES_TO_KEEP_WHOLE = 10


def split(labels: np.ndarray, pages: np.ndarray, given: np.ndarray, seed: int) -> tuple[np.ndarray, str]:
    """Each glyph's side, and the rule in words. `given` holds the side that the data brought, or UNSET."""
    random = np.random.default_rng(seed)
    if TRAIN in given and TEST in given:
        sides = np.where(given == UNSET, TRAIN, given)
        if VALIDATION in sides:
            return sides, "The data's own split."
        training = sides == TRAIN
        sides[training] = _by_sign(labels[training], random, validation=0.1, test=0)
        return sides, "The data's own split, with a tenth of each sign's training glyphs set aside for validation."
    names, counts = np.unique(pages, return_counts=True)
    if len(names) >= PAGES_TO_KEEP_WHOLE and counts.mean() >= 2 and counts.max() <= 0.2 * len(pages):
        return _by_page(pages, names, counts, random), "About 60/20/20, keeping each page's glyphs on one side."
    why = "each glyph is an image of its own" if counts.max() == 1 else "there are too few pages to keep them whole"
    return _by_sign(labels, random, validation=0.2, test=0.2), f"60/20/20 within each sign, as {why}."


def _by_sign(labels: np.ndarray, random: np.random.Generator, validation: float, test: float) -> np.ndarray:
    sides = np.full(len(labels), TRAIN)
    for label in np.unique(labels):
        members = random.permutation(np.flatnonzero(labels == label))
        tested, validated = round(len(members) * test), round(len(members) * validation)
        sides[members[:tested]] = TEST
        sides[members[tested : tested + validated]] = VALIDATION
    return sides


def _by_page(pages: np.ndarray, names: np.ndarray, counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(names))
    middles = (counts[order].cumsum() - counts[order] / 2) / len(pages)
    side_of_page = np.empty(len(names), int)
    side_of_page[order] = np.array([TRAIN, VALIDATION, TEST])[np.digitize(middles, [0.6, 0.8])]
    return side_of_page[np.searchsorted(names, pages)]
