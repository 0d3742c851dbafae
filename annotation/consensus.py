"""Fusing several outlines of one glyph (Can, Odobez and Gatica-Perez, 2017, section VII)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import shapely

from annotation.geometry import Region, areas_of, overlap


def quorum(count: int) -> int:
    """At least half, and of two both: one outline of two would give their union."""
    return count if count <= 2 else -(-count // 2)


def fuse(regions: Sequence[Region]) -> Region:
    """The region that a quorum of the outlines marked. It is empty where there is none."""
    if len(regions) <= 2:
        return areas_of(shapely.intersection_all(regions))
    # The boundaries cut the plane into faces, and each face is wholly in or out of each outline.
    edges = shapely.union_all(shapely.boundary(regions))
    faces = shapely.get_parts(shapely.polygonize([edges]))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).T
    votes = np.sum([shapely.contains_xy(region, x, y) for region in regions], axis=0)
    return areas_of(shapely.union_all(faces[votes >= quorum(len(regions))]))


def agreement(regions: Sequence[Region]) -> float:
    """The highest f-measure at which one outline agrees with enough others to make a quorum. For two, their f."""
    count = len(regions)
    f = np.eye(count)
    for first, second in combinations(range(count), 2):
        f[first, second] = f[second, first] = overlap(regions[first], regions[second]).f
    return float(np.sort(f, axis=1)[:, -quorum(count)].max())
