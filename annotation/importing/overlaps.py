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
    """Where each page has lines, or regions that have none."""

    def __init__(self, project: Project) -> None:
        lines = TextLine.objects.filter(region__page__project=project).values_list("region__page__digest", "geometry")
        bare = TextRegion.objects.filter(page__project=project, lines=None).values_list("page__digest", "geometry")
        self.shapes: dict[str, list[Region]] = defaultdict(list)
        self.unread = [lines, bare]  # until an import turns out to hold text

    def add(self, page: Page, records: list[TextRecord]) -> None:
        for record in records:
            self.shapes[page.digest] += [line.region for line in record.lines] or [record.region]

    def free_part(self, page: Page, record: TextRecord) -> TextRecord | None:
        """Without the lines that lie on others. None if nothing is left."""
        while self.unread:
            for digest, wkt in self.unread.pop().iterator():
                self.shapes[digest].append(shapely.from_wkt(wkt))
        if not record.lines:
            return None if self._taken(page, record.region) else record
        lines = [line for line in record.lines if not self._taken(page, line.region)]
        return replace(record, lines=lines) if lines else None

    def _taken(self, page: Page, shape: Region) -> bool:
        boxes = shapely.bounds(np.array(self.shapes[page.digest], object))
        return bool((box_ious(boxes, shape.bounds) > SAME_PLACE).any())
