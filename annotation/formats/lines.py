"""Lines and regions of text from what PAGE and ALTO state of them, which may be only a part."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from annotation.formats import shapes
from annotation.formats.documents import Document
from annotation.formats.records import LineRecord, TextRecord, text
from annotation.geometry import Region
from glyphlab.errors import Refusal


def outline_or_box(outline: Region, parts: Iterable[Region]) -> Region:
    """Tools leave out the outline of a region or line that only gathers its parts."""
    if outline.is_empty and (drawn := [part for part in parts if not part.is_empty]):
        return shapely.box(*shapely.total_bounds(drawn))
    return outline


def line_record(document: Document, name: Any, region: Region, words: str, baseline: str) -> LineRecord:
    if region.is_empty:
        raise Refusal("it has no outline")
    try:
        points = shapes.points_in(baseline)
    except ValueError:
        document.leave_out("baselines that are not pairs of numbers")
        points = np.empty((0, 2))
    return LineRecord(text(name)[:200], region, words, shapely.LineString(points) if len(points) > 1 else None)


def text_records(name: Any, region: Region, kind: Any, lines: list[LineRecord], words: str = "") -> list[TextRecord]:
    """One, unless it holds nothing and lies nowhere."""
    region = outline_or_box(region, (line.region for line in lines))
    return (
        [TextRecord(text(name)[:200], region, text(kind)[:200], words, lines)] if words or not region.is_empty else []
    )
