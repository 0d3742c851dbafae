"""Regions of a page, and how well two of them match. Everything is computed on the geometry, never on a raster."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike

Region: TypeAlias = shapely.Polygon | shapely.MultiPolygon
_UNROUNDED = -1  # rounding could make an outline cross itself


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + self.width, self.top + self.height

    @property
    def region(self) -> Region:
        return shapely.box(*self.corners)


def box_round(region: Region, page: Box, margin: float = 0) -> Box:
    """The whole pixels that hold the region and a margin, given as a share of its long edge, within the page."""
    left, top, right, bottom = region.bounds
    pad = margin * max(right - left, bottom - top)
    x, y = max(math.floor(left - pad), 0), max(math.floor(top - pad), 0)
    return Box(x, y, min(math.ceil(right + pad), page.width) - x, min(math.ceil(bottom + pad), page.height) - y)


def box_areas(corners: ArrayLike) -> np.ndarray:
    """Of boxes whose last axis holds left, top, right and bottom. One that is turned inside out has none."""
    boxes = np.asarray(corners)
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1))


def shared_areas(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    starts, ends = np.maximum(first, second)[..., :2], np.minimum(first, second)[..., 2:]
    return box_areas(np.concatenate([starts, ends], axis=-1))


def box_ious(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    shared = shared_areas(first, second)
    return np.asarray(shared / (box_areas(first) + box_areas(second) - shared))


def areas_of(geometry: shapely.Geometry) -> Region:
    """Without the stray points and lines that an overlay can leave."""
    if isinstance(geometry, Region):
        return geometry
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])


def repair(geometry: shapely.Geometry) -> Region:
    """Keeps both halves of a bow-tie, and the inside of a loop that was drawn round twice."""
    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    return areas_of(geometry)


def shapes_of(rings: Iterable[tuple[np.ndarray, bool]]) -> list[tuple[Region, bool]]:
    return [(repair(shapely.polygons(points)), hole) for points, hole in rings if len(points) >= 3]


def paint(shapes: Iterable[tuple[Region, bool]]) -> Region:
    """In order: a hole cuts what came before it."""
    region: Region | None = None
    for shape, hole in shapes:
        if region is not None:
            region = region.difference(shape) if hole else region.union(shape)
        elif not hole:
            region = shape
    return shapely.Polygon() if region is None else areas_of(region)


def clip(region: Region, box: Box) -> Region:
    left, top, right, bottom = region.bounds
    inside = left >= box.left and top >= box.top and right <= box.left + box.width and bottom <= box.top + box.height
    return region if inside else areas_of(region.intersection(box.region))


def crossings(points: np.ndarray) -> int:
    """How often a ring crosses itself. Repairing it takes time that grows with this."""
    edges = shapely.linestrings(np.stack([points, np.roll(points, -1, axis=0)], axis=1))
    return shapely.STRtree(edges).query(edges, predicate="crosses").shape[1] // 2


def to_wkt(region: Region) -> str:
    return shapely.to_wkt(region, rounding_precision=_UNROUNDED)


def all_to_wkt(regions: ArrayLike) -> list[str]:
    return shapely.to_wkt(regions, rounding_precision=_UNROUNDED).tolist()


def rings_of(region: Region, origin: tuple[float, float] = (0, 0)) -> Iterator[dict[str, Any]]:
    """As the editor holds them: points measured from `origin`, and whether the ring is a hole."""
    for polygon in sorted(shapely.get_parts(region), key=lambda part: -part.envelope.area):  # islands after lakes
        for index, ring in enumerate(shapely.get_rings(polygon)):
            yield {"points": (shapely.get_coordinates(ring)[:-1] - origin).round(2).tolist(), "hole": index > 0}


def svg_path(region: Region) -> str:
    return "".join("M" + "L".join(f"{x} {y}" for x, y in ring["points"]) + "Z" for ring in rings_of(region))


@dataclass(frozen=True)
class Overlap:
    drawn: float
    true: float
    shared: float

    @property
    def precision(self) -> float:
        return self.shared / self.drawn if self.shared else 0.0

    @property
    def recall(self) -> float:
        return self.shared / self.true if self.shared else 0.0

    @property
    def f(self) -> float:
        return 2 * self.shared / (self.drawn + self.true) if self.shared else 0.0

    @property
    def iou(self) -> float:
        return self.shared / (self.drawn + self.true - self.shared) if self.shared else 0.0


def overlap(drawn: Region, truth: Region) -> Overlap:
    areas = drawn.area, truth.area
    return Overlap(*areas, min(drawn.intersection(truth).area, *areas))


def like_for_like(drawn: Region, truth: Region, shape: str) -> tuple[Region, Region]:
    """Nobody can draw round each stroke of an ink mask, and a box says nothing of the shape inside it."""
    if shape == "ink":
        return drawn.convex_hull, truth.convex_hull
    return (drawn.envelope, truth.envelope) if shape == "box" else (drawn, truth)


def forgiving_iou(drawn: Region, truth: Region, band: float) -> float:
    """IoU with errors within `band` pixels of the true boundary counted as right.

    Inwards the band takes about a quarter of the glyph at most, or a dot would pass for a thin stroke.
    """
    inwards = min(band, truth.area / truth.length / 4)
    too_much = drawn.difference(truth.buffer(band, quad_segs=4)).area
    too_little = truth.buffer(-inwards, quad_segs=4).difference(drawn).area
    return 1 - (too_much + too_little) / drawn.union(truth).area
