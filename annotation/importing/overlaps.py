"""Keeping one piece of writing from coming in twice: from a later export, or from the same page in two formats."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from annotation.formats.records import TextRecord
from annotation.geometry import Region, box_ious
from annotation.models import Page, TextLine, TextRegion
from glyphlab.models import Project

SAME_PLACE = 0.6  # IoU of the boxes round them, since one tool gives a polygon where another gives a box


class TextPlaces:
    """Where each page has text regions and lines."""

    def __init__(self, project: Project) -> None:
        lines = TextLine.objects.filter(region__page__project=project).values_list("region__page__digest", "geometry")
        regions = TextRegion.objects.filter(page__project=project).values_list("page__digest", "geometry")
        self.shapes: dict[str, list[Region]] = defaultdict(list)  # lines, and regions that have none
        self.regions: dict[str, list[Region]] = defaultdict(list)
        # Unread until an import turns out to hold text.
        self.unread = [(self.shapes, lines), (self.shapes, regions.filter(lines=None)), (self.regions, regions)]

    def add(self, page: Page, records: list[TextRecord]) -> None:
        for record in records:
            self.shapes[page.digest] += [line.region for line in record.lines] or [record.region]
            self.regions[page.digest].append(record.region)

    def free_part(self, page: Page, record: TextRecord) -> TextRecord | None:
        """Without the lines that lie on others. None if nothing is left."""
        while self.unread:
            places, rows = self.unread.pop()
            for digest, wkt in rows.iterator():
                places[digest].append(shapely.from_wkt(wkt))
        if not record.lines:
            return None if _lies_on(record.region, self.shapes[page.digest] + self.regions[page.digest]) else record
        lines = [line for line in record.lines if not _lies_on(line.region, self.shapes[page.digest])]
        return replace(record, lines=lines) if lines else None


def _lies_on(shape: Region, others: list[Region]) -> bool:
    return bool((box_ious(shapely.bounds(np.array(others, object)), shape.bounds) > SAME_PLACE).any())
