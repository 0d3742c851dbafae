"""A researcher's own work on a page: cutting blocks and glyphs out of it, and outlining a glyph."""

from typing import Any

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from shapely.errors import ShapelyError

from annotation.catalogs import checked_code
from annotation.crops import stored_image
from annotation.deleting import delete_glyphs
from annotation.formats.shapes import from_wkt
from annotation.geometry import Box, Region, clip, to_wkt
from annotation.images import resize_to
from annotation.models import Block, Catalog, Glyph, Outline, Page, Sign
from annotation.tiles import view_of
from annotation.transcribing import parse_transcription, transcribe
from crowd.kinds import is_one_of
from glyphlab.errors import Refusal
from glyphlab.models import User

MAX_PROPOSALS = 2000


def checked_box(values: Any, within: Box) -> Box:
    """Left, top, width and height in whole pixels, measured from the corner of `within`."""
    if isinstance(values, list) and len(values) == 4 and all(is_one_of(value, range(10**6)) for value in values):
        box = Box(*values)
        if min(box[2:]) > 1 and box.left + box.width <= within.width and box.top + box.height <= within.height:
            return box._replace(left=box.left + within.left, top=box.top + within.top)
    raise Refusal(_("A box must lie inside the picture, and be at least two pixels each way."))


def region_in(wkt: Any, box: Box) -> Region:
    try:
        region = from_wkt(str(wkt))
    except (ShapelyError, ValueError) as error:
        raise Refusal(f"The outline is not WKT: {error}") from error
    if region.is_empty or not (region := clip(region, box)).area:
        raise Refusal("The outline has no area inside the picture.")
    return region


def proposed_blocks(page: Page, area: Box, size: tuple[int, int] | None = None) -> list[Box]:
    """Those that lie in the area and in no block yet."""
    from annotation import proposals  # brings OpenCV

    picture = stored_image(page.ink).crop(area.corners) if page.ink else view_of(page, area, proposals.WORKING_EDGE)
    picture = resize_to(picture, min(max(picture.size), proposals.WORKING_EDGE))
    scale = max(area[2:]) / max(picture.size)
    usual = size and (max(12, size[0] / scale), max(12, size[1] / scale))
    taken = np.array([block.box.corners for block in page.blocks.all()]).reshape(-1, 4)
    boxes = []
    for found in proposals.propose_blocks(proposals.dark_pixels(picture), usual):
        left, top, right, bottom = np.add(found.corners, (-2, -2, 2, 2)) * scale + np.tile(area[:2], 2)
        centre = (left + right) / 2, (top + bottom) / 2
        if not ((taken[:, :2] < centre) & (taken[:, 2:] > centre)).all(axis=1).any():
            x, y = max(0, int(left)), max(0, int(top))
            boxes.append(Box(x, y, min(int(right), page.width) - x, min(int(bottom), page.height) - y))
    return boxes[:MAX_PROPOSALS]


@transaction.atomic
def save_block(block: Block, box: Any, position: str, transcription: str | None, catalog: Catalog, user: User) -> Block:
    """Without a transcription, its glyphs stay as they are."""
    block.left, block.top, block.width, block.height = checked_box(box, block.page.box)
    block.position = position
    block.save()
    if transcription is not None:
        transcribe(block, parse_transcription(transcription, catalog), catalog, user)
    return block


@transaction.atomic
def delete_block(block: Block) -> None:
    """Glyphs that have an outline stay on the page."""
    delete_glyphs(block.page, block.glyphs.filter(outlines=None))
    block.delete()


def sign_for(catalog: Catalog, code: str) -> Sign:
    return catalog.signs.get_or_create(code=checked_code(code))[0]


@transaction.atomic
def cut_glyph(page: Page, box: Box, sign: Sign, user: User | None, **provenance: Any) -> Glyph:
    """Where its block's transcription has that sign without an outline, this is that glyph."""
    x, y = box.left + box.width / 2, box.top + box.height / 2
    near = page.blocks.filter(left__lte=int(x), top__lte=int(y)).order_by("pk")
    block = next((block for block in near if x <= block.left + block.width and y <= block.top + block.height), None)
    glyph = block and block.glyphs.filter(sign=sign).exclude(outlines__current=True).order_by("reading_order").first()
    glyph = glyph or page.glyphs.create(sign=sign, block=block)
    outline_glyph(glyph, box.region, user, shape=Outline.Shape.BOX, **provenance)
    return glyph


@transaction.atomic
def outline_glyph(glyph: Glyph, region: Region, user: User | None, **provenance: Any) -> None:
    glyph.outlines.filter(current=True).update(current=False)
    provenance.setdefault("source", Outline.Source.RESEARCHER)
    glyph.outlines.create(geometry=to_wkt(region), created_by=user, **provenance)
