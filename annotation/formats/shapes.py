"""Other tools' shapes as valid regions, and regions as the plain rings that those tools take."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from annotation.geometry import Region, areas_of, repair
from glyphlab.errors import Refusal

MAX_VERTICES = 100_000
MAX_CROSSINGS = 5000
ELLIPSE_VERTICES = 64


def numbers(values: Any) -> np.ndarray:
    array = np.asarray(values, float)
    check_vertices(array.size // 2)
    if not np.abs(array).max(initial=0) < 1e9:
        raise Refusal("a coordinate is not a usable number")
    return array


def check_vertices(count: int) -> None:
    if count > MAX_VERTICES:
        raise Refusal(f"it has more than {MAX_VERTICES:,} vertices")


def points_in(words: str) -> np.ndarray:
    """From `x,y x,y`, `x y x y` or `x,y;x,y`."""
    return numbers(words.replace(",", " ").replace(";", " ").split(maxsplit=2 * MAX_VERTICES + 1)).reshape(-1, 2)


def polygon(values: Any) -> Region:
    points = numbers(values).reshape(-1, 2)
    if len(points) < 3:
        return shapely.Polygon()
    shape = shapely.polygons(points)
    return shape if shapely.is_valid(shape) else _untangled(shape.exterior)


def _untangled(ring: shapely.LinearRing) -> Region:
    """All that the ring winds round: both halves of a bow-tie, but not a hole that it cuts its way in to."""
    points = shapely.get_coordinates(ring)
    lines, edges = shapely.linestrings(points), np.stack([points[:-1], points[1:]], axis=1)
    # The cuts to the holes and specks of an ink mask cross each other often, but enclose nothing.
    if _too_tangled(shapely.linestrings(edges)) and _too_tangled(lines := shapely.linestrings(_without_cuts(edges))):
        raise Refusal(f"it crosses itself more than {MAX_CROSSINGS:,} times")
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))
    inside = [face for face in faces if _winding(points - shapely.get_coordinates(face.point_on_surface()))]
    return areas_of(shapely.union_all(inside))


def _too_tangled(edges: np.ndarray) -> bool:
    tree, crossings = shapely.STRtree(edges), 0
    for start in range(0, len(edges), 8):  # a few at a time, as a scribble can cross itself billions of times
        crossings += tree.query(edges[start : start + 8], predicate="crosses").shape[1]
        if crossings > 2 * MAX_CROSSINGS:
            return True
    return False


def _without_cuts(edges: np.ndarray) -> np.ndarray:
    """Those that are gone along more often one way than the other."""
    steps = Counter(((x, y), (next_x, next_y)) for (x, y), (next_x, next_y) in edges.tolist())
    return np.array([step for step, times in steps.items() if times > steps[step[::-1]]]).reshape(-1, 2, 2)


def _winding(points: np.ndarray) -> int:
    """How often a closed ring goes round the origin."""
    (x, y), (next_x, next_y) = points[:-1].T, points[1:].T
    side = x * next_y - next_x * y
    return int(((y <= 0) & (next_y > 0) & (side > 0)).sum() - ((y > 0) & (next_y <= 0) & (side < 0)).sum())


def union(regions: Iterable[Region]) -> Region:
    parts = list(regions)
    if len(parts) == 1:
        return parts[0]
    check_vertices(int(shapely.get_num_coordinates(parts).sum()) if parts else 0)
    return areas_of(shapely.union_all(parts))


def rectangle(*values: Any) -> Region:
    """From left, top, width and height. A box that was dragged up or to the left has a negative size."""
    if len(values) != 4:
        raise Refusal(f"its box has {len(values)} numbers, and only left, top, width and height are read")
    left, top, width, height = numbers(values).tolist()
    if not width or not height:
        raise Refusal("its box has no area")
    return shapely.box(left, top, left + width, top + height)


def ellipse(*values: Any) -> Region:
    """From its centre and radii, with the ellipse's own area."""
    x, y, across, down = numbers(values)
    step = 2 * math.pi / ELLIPSE_VERTICES
    angles, grow = np.arange(ELLIPSE_VERTICES) * step, math.sqrt(step / math.sin(step))
    return polygon(np.stack([x + grow * across * np.cos(angles), y + grow * down * np.sin(angles)], axis=1).round(3))


def turned(region: Region, degrees: Any, about: Any = "center") -> Region:
    """Clockwise on the screen."""
    angle = float(numbers(degrees or 0))
    return repair(affinity.rotate(region, angle, about)) if angle else region


def from_wkt(wkt: str) -> Region:
    check_vertices(wkt.count(","))
    if "COLLECTION" in wkt.upper():  # which could be nested without end
        raise Refusal("its outline is not a polygon")
    region = areas_of(shapely.from_wkt(wkt))
    numbers(shapely.get_coordinates(region))
    if not region.is_valid:
        raise Refusal("its outline is not a valid polygon")
    return region


def one_ring(region: Region) -> np.ndarray:
    """The whole region as one ring, which goes out to each hole and each further piece and back the same way."""
    if isinstance(region, shapely.Polygon) and not shapely.get_num_interior_rings(region):
        return shapely.get_coordinates(region)[:-1]
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    first, *others = (shapely.get_coordinates(ring) for ring in rings)
    stops = [[point[None]] for point in first[:-1]]
    for ring in others:
        nearest = np.abs(first[:-1] - ring[0]).sum(axis=1).argmin()
        stops[nearest] += [ring, first[nearest][None]]
    return np.concatenate([points for stop in stops for points in stop])
