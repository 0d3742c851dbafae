"""The editor on a researcher's pages: what it starts with, and what it posts back."""

from typing import Any

import orjson
import shapely

from annotation.geometry import Box, rings_of, to_wkt
from annotation.outlining.answers import drawn_region
from crowd.kinds import Json
from crowd.models import Item
from glyphlab.access import MemberRequest
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture


def editor_data(item: Item, outlines: list[str | None]) -> Json:
    """For one drawing a target."""
    box = Box(*item.data["box"])
    drawings = [list(rings_of(shapely.from_wkt(wkt), box[:2])) if wkt else [] for wkt in outlines]
    return {
        "picture": inline_picture(item.data["picture"]),
        "width": box.width,
        "height": box.height,
        "drawings": drawings,
    }


def posted_outlines(request: MemberRequest, item: Item) -> list[str | None]:
    try:
        drawings: Any = orjson.loads(request.POST.get("drawings", ""))
    except orjson.JSONDecodeError:
        drawings = None
    if not isinstance(drawings, list) or len(drawings) != len(item.data["targets"]) or not any(drawings):
        raise Refusal("Draw an outline first.")
    return [to_wkt(drawn_region(rings, Box(*item.data["box"]))) if rings else None for rings in drawings]
