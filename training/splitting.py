"""Which glyphs train a model, which tune it, and which test it."""

import numpy as np

from training.engine.samples import TEST, TRAIN, VALIDATION

UNSET = -1
FOLDS = 5
PAGES_TO_KEEP_WHOLE = 10


def split(labels: np.ndarray, pages: np.ndarray, given: np.ndarray, seed: int) -> tuple[np.ndarray, str]:
    """Each glyph's side, and the rule in words. `given` holds the data's own sides, if it has a test side."""
    random = np.random.default_rng(seed)
    if TRAIN in given and TEST in given:
        sides = given.copy()
        if VALIDATION in sides:
            return sides, "The data's own split."
        training = sides == TRAIN
        sides[training] = _by_sign(labels[training], random, validation=0.1, test=0)
        return sides, "The data's own split, with a tenth of each sign's training glyphs set aside for validation."
    if why := _why_pages_are_divided(pages):
        return _by_sign(labels, random, validation=0.2, test=0.2), f"60/20/20 within each sign, as {why}."
    return _sides_of_fold(_fifths_by_page(pages, random), 4), "About 60/20/20, keeping each page's glyphs on one side."


def five_folds(labels: np.ndarray, pages: np.ndarray, seed: int) -> list[tuple[np.ndarray, str]]:
    """Five splits of 60/20/20, in which each glyph is tested once and validates once."""
    random = np.random.default_rng(seed)
    if why := _why_pages_are_divided(pages):
        # Dealt out like cards, sign after sign, so that the folds are alike in size and in signs.
        fifths, rule = np.empty(len(labels), int), f"60/20/20 within each sign, as {why}"
        fifths[np.lexsort([random.random(len(labels)), labels])] = np.arange(len(labels)) % FOLDS
    else:
        fifths, rule = _fifths_by_page(pages, random), "about 60/20/20, keeping each page's glyphs on one side"
    return [(_sides_of_fold(fifths, fold), f"Fold {fold + 1} of {FOLDS}: {rule}.") for fold in range(FOLDS)]


def _why_pages_are_divided(pages: np.ndarray) -> str:
    counts = np.unique(pages, return_counts=True)[1]
    if len(counts) >= PAGES_TO_KEEP_WHOLE and counts.max() <= 0.2 * len(pages):
        return "" if counts.mean() >= 2 else "nearly every glyph is an image of its own"
    return "each glyph is an image of its own" if counts.max() == 1 else "there are too few pages to keep them whole"


def _sides_of_fold(fifths: np.ndarray, fold: int) -> np.ndarray:
    return np.select([fifths == fold, fifths == (fold - 1) % FOLDS], [TEST, VALIDATION], TRAIN)


def _by_sign(labels: np.ndarray, random: np.random.Generator, validation: float, test: float) -> np.ndarray:
    sides = np.full(len(labels), TRAIN)
    for label in np.unique(labels):
        members = random.permutation(np.flatnonzero(labels == label))
        tested, validated = round(len(members) * test), round(len(members) * validation)
        sides[members[:tested]] = TEST
        sides[members[tested : tested + validated]] = VALIDATION
    return sides


def _fifths_by_page(pages: np.ndarray, random: np.random.Generator) -> np.ndarray:
    names, counts = np.unique(pages, return_counts=True)
    order = random.permutation(len(names))
    middles = (counts[order].cumsum() - counts[order] / 2) / len(pages)
    fifth_of_page = np.empty(len(names), int)
    fifth_of_page[order] = middles * FOLDS
    return fifth_of_page[np.searchsorted(names, pages)]
