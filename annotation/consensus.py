"""Fusing several outlines of one glyph (Can, Odobez and Gatica-Perez, 2017, section VII)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
import pyclipper
import shapely

from annotation.geometry import Region, areas_of, overlap, repair

GRID = 10**6  # Clipper counts in whole numbers: this many to the pixel


def quorum(count: int) -> int:
    """At least half, and of two both: one outline of two would give their union."""
    return count if count <= 2 else -(-count // 2)


def fuse(regions: Sequence[Region]) -> Region:
    """The region that a quorum of the outlines marked. It is empty where there is none."""
    if len(regions) <= 2 or shapely.is_empty(regions).all():
        return areas_of(shapely.intersection_all(regions))
    # With each outline wound once, a point's winding number is its votes. Frames wound the other way take off all
    # but the last vote needed, and one sweep keeps what is still positive.
    clipper = pyclipper.Pyclipper()
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(regions))):
        with suppress(pyclipper.ClipperException):  # a sliver thinner than the grid
            clipper.AddPath(_on_grid(ring), pyclipper.PT_SUBJECT)
    frame = shapely.box(*shapely.total_bounds(regions) + np.array([-1, -1, 1, 1]), ccw=False).exterior
    clipper.AddPaths([_on_grid(frame)] * (quorum(len(regions)) - 1), pyclipper.PT_SUBJECT)
    tree = clipper.Execute2(pyclipper.CT_UNION, pyclipper.PFT_POSITIVE, pyclipper.PFT_POSITIVE)
    return repair(shapely.MultiPolygon(list(_polygons(tree))))


def _on_grid(ring: shapely.LinearRing) -> list[list[int]]:
    return (shapely.get_coordinates(ring) * GRID).round().astype(np.int64).tolist()


def _polygons(parent: pyclipper.PyPolyNode) -> Iterator[shapely.Polygon]:
    for shell in parent.Childs:
        yield shapely.Polygon(np.divide(shell.Contour, GRID), [np.divide(hole.Contour, GRID) for hole in shell.Childs])
        for hole in shell.Childs:
            yield from _polygons(hole)


def agreement(regions: Sequence[Region], fused: Region) -> float:
    """The highest f-measure at which a quorum agrees with one outline and with the consensus. For two, their f.

    Both matter: of four outlines, two good ones can agree while two loose ones make the consensus.
    """
    count = len(regions)
    f = np.eye(count)
    for first, second in combinations(range(count), 2):
        f[first, second] = f[second, first] = overlap(regions[first], regions[second]).f
    if count > 2:
        f = np.minimum(f, [overlap(region, fused).f for region in regions])
    return float(np.sort(f, axis=1)[:, -quorum(count)].max())
