"""Between pixel masks and regions."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import shapely
from PIL import Image, ImageDraw

from annotation.formats.shapes import MAX_VERTICES, check_vertices
from annotation.geometry import Box, Region, repair, rings_of
from annotation.images import check_size
from glyphlab.errors import Refusal

_PIXELS_AT_ONCE = 1_000_000


def mask(region: Region, box: Box) -> np.ndarray:
    """Which of the box's pixels lie in the region."""
    canvas = Image.new("1", (box.width, box.height))
    pen = ImageDraw.Draw(canvas)
    for polygon in sorted(shapely.get_parts(region), key=lambda part: -part.envelope.area):  # islands after lakes
        for ring in rings_of(polygon, (box.left + 0.5, box.top + 0.5)):
            pen.polygon([(round(x), round(y)) for x, y in ring["points"]], fill=not ring["hole"])
    return np.asarray(canvas)


def pixels_in(region: Region, box: Box) -> np.ndarray:
    """The pixels whose centres lie in the region, which is the exact inverse of `trace`."""
    return _together([region], [box])[0]


def pixels_in_each(regions: Sequence[Region], boxes: Sequence[Box]) -> Iterator[np.ndarray]:
    """Small ones are done together, as starting a NumPy call takes longer than a glyph's pixels do."""
    batches = np.cumsum([box.width * box.height for box in boxes]) // _PIXELS_AT_ONCE
    for _, members in groupby(range(len(boxes)), batches.__getitem__):
        chosen = list(members)
        yield from _together([regions[index] for index in chosen], [boxes[index] for index in chosen])


def _together(regions: Sequence[Region], boxes: Sequence[Box]) -> list[np.ndarray]:
    """Each edge flips all to its right in the rows that it crosses. Shapely's test of each pixel takes far longer."""
    polygons, of_region = shapely.get_parts(regions, return_index=True)
    rings, of_polygon = shapely.get_rings(polygons, return_index=True)
    points, of_ring = shapely.get_coordinates(rings, return_index=True)
    owners, sides = of_region[of_polygon[of_ring]], np.array(boxes)
    points, joined = points - (sides[owners, :2] + 0.5), of_ring[1:] == of_ring[:-1]
    starts, ends, owners = points[:-1][joined], points[1:][joined], owners[1:][joined]
    down = starts[:, 1:] < ends[:, 1:]
    upper, lower = np.where(down, starts, ends), np.where(down, ends, starts)
    first, last = (np.ceil(end[:, 1]).clip(0, sides[owners, 3]).astype(int) for end in (upper, lower))
    counts = last - first
    rows, owners = np.arange(counts.sum()) + (last - counts.cumsum()).repeat(counts), owners.repeat(counts)
    (x, y), (across, height) = upper.repeat(counts, axis=0).T, (lower - upper).repeat(counts, axis=0).T
    columns = (np.floor(x + (rows - y) * across / height) + 1).clip(0, sides[owners, 2]).astype(int)
    # All rows lie end to end, each with a spare pixel. A row flips an even number of times, so the next is unaffected.
    offsets = np.concatenate([[0], ((sides[:, 2] + 1) * sides[:, 3]).cumsum()])
    flips = np.sort(offsets[owners] + rows * (sides[owners, 2] + 1) + columns)
    inside = _alternating(np.diff(flips, prepend=0, append=offsets[-1]))
    return [
        inside[start:end].reshape(box.height, box.width + 1)[:, :-1]
        for (start, end), box in zip(pairwise(offsets.tolist()), boxes, strict=True)
    ]


def _alternating(runs: np.ndarray) -> np.ndarray:
    """Runs of unset and set pixels in turn."""
    return (np.arange(len(runs)) % 2 == 1).repeat(runs)


def trace(pixels: np.ndarray, left: float = 0, top: float = 0) -> Region:
    """Exactly the set pixels, holes and all."""
    import cv2  # slow to load, and most imports have no masks

    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(pixels, np.uint8))
    if not width:
        return shapely.Polygon()
    tight = pixels[y : y + height, x : x + width]
    check_vertices(int(np.count_nonzero(tight[:, 1:] != tight[:, :-1])) // 4)
    # OpenCV follows the centres of border pixels. At twice the size, those round to the pixels' true edges.
    doubled = tight.astype(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, [family] = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = [(contour[:, 0] + 1) // 2 + (x + left, y + top) for contour in contours]
    holes: dict[int, list[np.ndarray]] = {index: [] for index, links in enumerate(family) if links[3] < 0}
    for ring, links in zip(rings, family, strict=True):
        if links[3] >= 0:
            holes[links[3]].append(ring)
    parts = [shapely.Polygon(rings[index], inner) for index, inner in holes.items()]
    return repair(shapely.remove_repeated_points(parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)))


def rows_of_runs(counts: Sequence[int], length: int, rows: int) -> tuple[np.ndarray, int]:
    """Run lengths, unset first, as the rows that hold anything and the number of the first of those."""
    check_size(length, rows)
    check_vertices(len(counts) // 4)
    runs = np.array(counts, np.int64)
    if min(length, rows) < 1 or not 0 <= runs.min(initial=0) <= runs.max(initial=0) <= length * rows:
        raise Refusal("its mask has an impossible size")
    if runs.sum() > length * rows:
        raise Refusal("its mask has more pixels than its size says")
    runs = runs[: len(runs) // 2 * 2]
    if not len(runs):
        return np.zeros((1, length), bool), 0
    first, runs[0] = divmod(int(runs[0]), length)
    flat = _alternating(runs)
    return np.pad(flat, (0, -len(flat) % length)).reshape(-1, length), first


def unpack_counts(packed: str) -> list[int]:
    """COCO's compressed run lengths: five bits a letter, and from the fourth on each relative to the last but one."""
    check_vertices(len(packed) * MAX_VERTICES // 2_000_000)
    counts: list[int] = []
    value = shift = 0
    for letter in packed.encode():
        bits = letter - 48
        if not 0 <= bits < 64 or shift > 40:
            raise Refusal("its run lengths are damaged")
        value, shift = value | (bits & 31) << shift, shift + 5
        if not bits & 32:
            value -= (1 << shift) if bits & 16 else 0
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
