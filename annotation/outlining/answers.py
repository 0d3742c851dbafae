"""Checking what a browser sends, and repairing what can be."""

from typing import Any

import numpy as np
import shapely
from django.utils.translation import gettext as _

from annotation.geometry import Box, Region, clip, crossings, paint, shapes_of, to_wkt
from crowd.kinds import Json, is_one_of
from glyphlab.errors import Refusal

RATINGS = ("similarity", "damage", "difficulty")
MAX_RINGS = 50
MAX_VERTICES = 2000
MAX_CROSSINGS = 500
FARTHEST = 1e6


def checked_marks(data: Json, raw: Json) -> list[Json]:
    marks, targets = raw.get("marks"), data["targets"]
    if not isinstance(marks, list) or len(marks) != len(targets) or not all(isinstance(m, dict) for m in marks):
        raise _unreadable()
    checked = []
    for number, (target, mark) in enumerate(zip(targets, marks, strict=True), start=1):
        try:
            checked.append(_mark(Box(*data["box"]), target, mark))
        except Refusal as refusal:
            which = _("Sign %(number)s:") % {"number": number}
            raise Refusal(f"{which} {refusal}" if len(targets) > 1 else str(refusal)) from None
    return checked


def _mark(box: Box, target: Json, mark: Json) -> Json:
    if mark.get("missing") is True:
        return {"outline": None}
    outline = to_wkt(drawn_region(mark.get("rings"), box))
    choice = mark.get("variant")
    if choice != "none" and not is_one_of(choice, range(len(target["variants"]))):
        raise Refusal(_("Please choose the closest variant, or “None of these”."))
    if not all(is_one_of(mark.get(name), range(1, 6)) for name in RATINGS):
        raise Refusal(_("Please give all three ratings."))
    variant = None if choice == "none" else target["variants"][choice][0]
    return {"outline": outline, "variant": variant, **{name: mark[name] for name in RATINGS}}


def _unreadable() -> Refusal:
    return Refusal(_("Your answer could not be read. Please undo your last change and try again."))


def drawn_region(rings: Any, box: Box) -> Region:
    """The editor's rings, which are measured from the block's corner, as a valid region of the page."""
    if not rings:
        raise Refusal(_("Please draw an outline round the glyph, or tick “I can't find this glyph”."))
    try:
        if len(rings) > MAX_RINGS or sum(len(ring["points"]) for ring in rings) > MAX_VERTICES:
            raise Refusal(_("Your outline has too many points or parts. Please draw it more simply."))
        parsed = [(np.array(ring["points"], float), ring.get("hole") is True) for ring in rings]
    except (TypeError, ValueError, KeyError, OverflowError):
        raise _unreadable() from None
    for points, _hole in parsed:
        if points.ndim != 2 or points.shape[1] != 2 or not (np.abs(points) < FARTHEST).all():
            raise _unreadable()
    every_point = np.concatenate([points for points, _hole in parsed])
    # Few points cannot cross often, and a simple line does not cross at all. Only otherwise is it worth counting.
    if (
        len(every_point) > 32
        and not shapely.linestrings(every_point).is_simple
        and crossings(every_point) > MAX_CROSSINGS
    ):
        raise Refusal(_("Your outline crosses itself too often. Please draw one line round the glyph."))

    region = paint(shapes_of(((points + box[:2]).round(2), hole) for points, hole in parsed))
    if region.area < 1:
        raise Refusal(
            _("Your outline encloses nothing. Please go all the way round the glyph, with at least three points.")
        )
    region = clip(region, box)
    if region.area < 1:
        raise Refusal(_("Your outline lies outside the picture. Please draw it round the glyph."))
    return region
