"""Grading an answer to a test question, and saying why it missed."""

from dataclasses import dataclass
from statistics import fmean

import shapely
from django.utils.translation import gettext as _

from annotation.geometry import Overlap, Region, forgiving_iou, like_for_like, overlap, rings_of
from crowd.kinds import Grade, Json
from crowd.models import Item


@dataclass(frozen=True)
class Match:
    """One mark against the right answer that it comes closest to."""

    truth: Region
    plain: Overlap | None  # None where they could not find the glyph
    graded: float


def matches(item: Item, rule: Json, answer: Json) -> list[Match]:
    return [
        max((_match(mark, right, rule) for right in item.truth if right["target"] == index), key=lambda m: m.graded)
        for index, mark in enumerate(answer["marks"])
    ]


def _match(mark: Json, right: Json, rule: Json) -> Match:
    truth = shapely.from_wkt(right["outline"])
    if not mark["outline"]:
        return Match(truth, None, 0)
    pair = like_for_like(shapely.from_wkt(mark["outline"]), truth, right["shape"])
    plain = overlap(*pair)
    return Match(truth, plain, max(plain.iou, forgiving_iou(*pair, rule["band"])) if plain.shared else 0)


def grade(found: list[Match], rule: Json) -> Grade:
    plain = fmean(match.plain.iou if match.plain else 0 for match in found)
    return Grade(fmean(match.graded for match in found) >= rule["iou"], plain)


def feedback(item: Item, rule: Json, answer: Json) -> Json:
    found = matches(item, rule, answer)
    worst = min(range(len(found)), key=lambda index: found[index].graded)
    plain = found[worst].plain
    if grade(found, rule).passed:
        why = _("Well done. Your outline matches ours, which is dashed.")
    elif not plain:
        why = _("The glyph is there. Our outline of it is dashed.")
    elif plain.precision < 0.3 and plain.recall < 0.3:
        why = _("That is another glyph. The one that we asked for is dashed. Compare it with the variants.")
    elif plain.precision < plain.recall:
        why = _("Your outline takes in too much. Stay close to the ink, as our dashed one does.")
    else:
        why = _("Your outline leaves out part of the glyph. Our dashed one shows all of it.")
    numbers = {"match": int(100 * fmean(match.graded for match in found)), "needed": round(100 * rule["iou"])}
    return {
        "message": f"{why} " + _("Match: %(match)s %%. Needed: %(needed)s %%.") % numbers,
        "truths": [list(rings_of(match.truth, item.data["box"][:2])) for match in found],
        "worst": worst,
    }
