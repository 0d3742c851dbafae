"""Fusing polygons that were collected anywhere, given as a table of WKT."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely

from annotation.geometry import Region, repair
from glyphlab.errors import Refusal
from glyphlab.tables import read_table

Judgments = dict[str, dict[str, Region]]  # by item, then by participant


def read_judgments(path: Path) -> Judgments:
    """Several rows by one participant on one item are the parts of one outline."""
    judgments: Judgments = defaultdict(dict)
    for number, row in read_table(path, ["item", "participant", "polygon"]):
        # Glyphlab's own export also lists the answers that it leaves out of a consensus.
        if row.get("standing", "").lower() not in ("surplus", "excluded", "test"):
            region = _region(path, number, row, "item", "participant")
            earlier = judgments[row["item"]].get(row["participant"])
            judgments[row["item"]][row["participant"]] = region if earlier is None else earlier.union(region)
    if not judgments:
        raise Refusal(f"{path.name} has no judgments under its header.")
    return dict(judgments)


def read_truth(path: Path) -> dict[str, Region]:
    truth: dict[str, Region] = {}
    for number, row in read_table(path, ["item", "polygon"]):
        truth[row["item"]] = _region(path, number, row, "item").union(truth.get(row["item"], shapely.Polygon()))
    return truth


def _region(path: Path, number: int, row: dict[str, str], *required: str) -> Region:
    where = f"{path.name}, row {number}"
    for column in (*required, "polygon"):
        if not row[column]:
            raise Refusal(f"{where}: the {column} is missing.")
    with np.errstate(invalid="ignore"):
        geometry = shapely.from_wkt(row["polygon"], on_invalid="fix")  # closes a ring that was left open
    if not isinstance(geometry, Region | shapely.GeometryCollection):
        raise Refusal(
            f"{where}: “{row['polygon'][:40]}” is not a polygon in WKT, such as POLYGON ((0 0, 9 0, 9 9, 0 0))."
        )
    if not (np.abs(shapely.get_coordinates(geometry)) < 1e12).all():
        raise Refusal(f"{where}: a coordinate is not a usable number.")
    return repair(shapely.force_2d(geometry))
