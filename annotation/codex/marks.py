"""The scribe's repertoire of marks. A point is the complex number x + yj, with y downwards."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely

HEAVY, MEDIUM, FINE = 5.6, 3.0, 1.5


@dataclass(frozen=True)
class Mark:
    points: np.ndarray  # a single point is a dot
    width: float
    filled: bool = False


def as_xy(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, complex).view(float).reshape(-1, 2)


def points_of(geometry: shapely.Geometry) -> np.ndarray:
    return shapely.get_coordinates(geometry) @ np.array([1, 1j])


def parse(path: str) -> np.ndarray:
    return np.array([complex(*map(float, pair.split(","))) for pair in path.split()])


def spline(path: str) -> np.ndarray:
    """A Catmull-Rom curve through "x,y x,y ...", closed if the path ends in "z"."""
    knots = parse(path.removesuffix("z"))
    padded = np.r_[knots[-1], knots, knots[:2]] if path.endswith("z") else np.r_[knots[0], knots, knots[-1]]
    a, b, c, d = (padded[start : len(padded) - 3 + start, None] for start in range(4))
    t = np.linspace(0, 1, 7, endpoint=False)
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.r_[curve.ravel(), padded[-2]]


def area(path: str) -> shapely.Polygon:
    return shapely.Polygon(as_xy(spline(path)))


def lines(*paths: str, width: float = FINE) -> list[Mark]:
    return [Mark(spline(path), width) for path in paths]


def blot(path: str) -> list[Mark]:
    return [Mark(spline(path), FINE, filled=True)]


def dots(centres: str, width: float) -> list[Mark]:
    return [Mark(np.array([centre]), width) for centre in parse(centres)]


def rings(centres: str, radius: float, width: float = FINE) -> list[Mark]:
    circle = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 21))
    return [Mark(centre + circle, width) for centre in parse(centres)]


def spiral(centre: complex, radius: float, turns: float, width: float) -> list[Mark]:
    along = np.linspace(0, 1, 48)
    return [Mark(centre + radius * (1 - 0.92 * along) * np.exp(1j * np.pi * (0.5 + 2 * turns * along)), width)]


def dotted(path: str, count: int, width: float = 2.6) -> list[Mark]:
    track = shapely.LineString(as_xy(spline(path)))
    stops = np.linspace(0, track.length, count, endpoint=not path.endswith("z"))
    return [Mark(points_of(track.interpolate(stop)), width) for stop in stops]


def ticks(first: str, last: str, count: int, width: float = FINE) -> list[Mark]:
    """A row of strokes that runs from one path to another."""
    return [Mark(points, width) for points in np.linspace(spline(first), spline(last), count)]


def hatch(path: str, degrees: float, gap: float, width: float = FINE) -> list[Mark]:
    """Parallel strokes across a closed path."""
    region, direction = area(path), np.exp(1j * np.radians(degrees))
    rulings = points_of(region.centroid) + direction * (1j * np.arange(-60, 60, gap)[:, None] + np.array([-99, 99]))
    return [mark for ruling in rulings for mark in _strokes(shapely.LineString(as_xy(ruling)) & region, width)]


def outside(marks: list[Mark], region: shapely.Polygon) -> list[Mark]:
    """What remains of the marks when a region is kept clear of them."""
    kept = []
    for mark in marks:
        if region.distance(shapely.multipoints(as_xy(mark.points))) > mark.width / 2:
            kept.append(mark)
        elif len(mark.points) > 1 and not mark.filled:
            kept += _strokes(shapely.LineString(as_xy(mark.points)) - region, mark.width)
    return kept


def moved(marks: list[Mark], move: Callable[[np.ndarray], np.ndarray], weight: float = 1) -> list[Mark]:
    return [replace(mark, points=move(mark.points), width=mark.width * weight) for mark in marks]


def shifted(marks: list[Mark], offset: complex) -> list[Mark]:
    return moved(marks, lambda points: points + offset)


def _strokes(pieces: shapely.Geometry, width: float) -> list[Mark]:
    return [Mark(points_of(piece.segmentize(3)), width) for piece in shapely.get_parts(pieces) if piece.length > 7]
