"""Crops that show one scan of one glyph, though their pixels differ, as when an image was saved again as a JPEG."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from PIL import Image

# A JPEG keeps the mean grey of a few pixels almost exactly. A second drawing of a sign does not.
_CELL = 4  # pixels
_MOST_DIFFERENCE, _MOST_TYPICAL_DIFFERENCE = 10.0, 2.0  # between cells, in grey levels
_MOST_SHARE_OF_CONTRAST = 0.12  # or all faint crops would be alike
_THUMBNAIL = (6, 6)
_MOST_ALIKE = 4  # more crops than this that all look the same are print, and not copies


def copies(crops: Sequence[np.ndarray], signs: Sequence[Hashable], pages: Sequence[int]) -> list[list[int]]:
    """Groups of indices. A copy has its original's sign, height and width, and lies on another page."""
    from scipy.sparse import coo_array  # slow to import
    from scipy.sparse.csgraph import connected_components

    alike: dict[Hashable, list[int]] = defaultdict(list)
    for index, sign in enumerate(signs):
        alike[sign, crops[index].shape].append(index)
    pairs = [pair for members in alike.values() if len(members) > 1 for pair in _copies_among(crops, members)]
    links = coo_array((np.ones(len(pairs)), np.array(pairs, int).reshape(-1, 2).T), shape=(len(signs),) * 2)
    groups: dict[int, list[int]] = defaultdict(list)
    for index, group in enumerate(connected_components(links, directed=False)[1].tolist()):
        groups[group].append(index)
    return [each for each in groups.values() if 1 < len(each) == len({pages[i] for i in each}) <= _MOST_ALIKE]


def _copies_among(crops: Sequence[np.ndarray], members: list[int]) -> Iterator[tuple[int, int]]:
    """Only crops whose thumbnails are nearest are compared, since a set may hold thousands of one sign and size."""
    from scipy.spatial import KDTree

    small = (_cells(crops[index]).resize(_THUMBNAIL, Image.Resampling.BOX) for index in members)
    thumbnails = np.array([np.asarray(each).ravel() for each in small])
    reach = _MOST_TYPICAL_DIFFERENCE * _THUMBNAIL[0]
    _, nearest = KDTree(thumbnails).query(thumbnails, 1 + _MOST_ALIKE, distance_upper_bound=reach)
    for index, neighbours in zip(members, nearest.tolist(), strict=True):
        for other in (members[place] for place in neighbours if place < len(members)):
            if other != index and _same_scan(crops[index], crops[other]):
                yield index, other


def _cells(crop: np.ndarray) -> Image.Image:
    height, width = crop.shape[:2]
    size = max(1, width // _CELL), max(1, height // _CELL)
    return Image.fromarray(crop).convert("F").resize(size, Image.Resampling.BOX)


def _same_scan(first: np.ndarray, second: np.ndarray) -> bool:
    cells = np.asarray(_cells(first))
    difference = cells - np.asarray(_cells(second))
    allowed = min(_MOST_TYPICAL_DIFFERENCE, _MOST_SHARE_OF_CONTRAST * float(cells.std()))
    return bool(np.abs(difference).max() <= _MOST_DIFFERENCE and np.sqrt(np.square(difference).mean()) < allowed)
