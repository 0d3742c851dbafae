"""The pictures in the outline task's instructions. They come from the sample codex, so they give no answer away."""

from functools import cache

import shapely

from annotation.codex import draw_example
from annotation.geometry import rings_of, svg_path
from annotation.images import to_jpeg
from crowd.kinds import Json
from glyphlab.files import data_url


@cache
def examples() -> Json:
    intact = draw_example()
    wanted, other, *_ = sorted((glyph.outline for glyph in intact.blocks[0].glyphs), key=lambda region: -region.area)
    left, top, right, bottom = wanted.bounds
    good = wanted.buffer(1.5).simplify(1.5)
    corners = next(rings_of(wanted.buffer(3).simplify(3)))["points"]
    damaged = (draw_example(level).image.crop((left - 6, top - 6, right + 6, bottom + 6)) for level in range(1, 6))
    return {
        "picture": data_url(to_jpeg(intact.image, quality=80)),
        "width": intact.image.width,
        "height": intact.image.height,
        "good": svg_path(good),
        "loose": svg_path(wanted.buffer(24).envelope.intersection(shapely.box(4, 4, *intact.image.size).buffer(-4))),
        "partial": svg_path(good.intersection(shapely.box(left - 5, top - 5, right + 5, (top + bottom) / 2))),
        "wrong": svg_path(other.buffer(1.5).simplify(1.5)),
        "clicks": svg_path(shapely.Polygon(corners)),
        "damage": [data_url(to_jpeg(image, quality=80)) for image in damaged],
    }
