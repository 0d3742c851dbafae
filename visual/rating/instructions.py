"""A worked example of each rating. The glyph is from the sample codex, so it gives no answer away."""

from functools import cache

import numpy as np
from shapely import affinity

from annotation.codex import draw_example
from annotation.crops import mask
from annotation.geometry import Box, box_round, svg_path
from annotation.images import to_jpeg
from crowd.kinds import Json
from glyphlab.files import data_url
from visual.pictures import overlay
from visual.rating.staged_heat import heat_away_from, heat_on


@cache
def examples() -> Json:
    page = draw_example()
    glyph = max(page.blocks[0].glyphs, key=lambda glyph: glyph.outline.area)
    box = box_round(glyph.outline, Box(0, 0, *page.image.size), margin=0.08)
    picture, part = page.image.crop(box.corners), mask(glyph.part, box)
    away = heat_away_from(part, mask(glyph.outline, box))
    # From the worst place to the best, the coloured patch slides onto the part.
    row, column = np.unravel_index(away.argmax(), away.shape)
    step = np.array([box.left + column, box.top + row]) - glyph.part.centroid.coords[0]
    moved = [affinity.translate(glyph.part, *(step * share)) for share in (0.55, 0.42, 0.3, 0.19, 0.1, 0)]
    heats = [away, *(heat_on(mask(region, box)) for region in moved)]
    return {
        "picture": data_url(to_jpeg(picture)),
        "box": box,
        "part": svg_path(glyph.part.envelope),
        "ratings": [data_url(to_jpeg(overlay(picture, heat), quality=80)) for heat in heats],
    }
