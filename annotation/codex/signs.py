"""Twelve invented signs. A sign is its diagnostic part, and a variant is that part set into a shared body."""

from dataclasses import dataclass
from enum import Enum, auto

import shapely

from annotation.codex import bodies
from annotation.codex.marks import MEDIUM, Mark, as_xy, blot, dots, hatch, lines, outside, rings, spiral, ticks


class Form(Enum):
    MAIN = auto()
    TALL = auto()
    WIDE = auto()


@dataclass(frozen=True)
class Sign:
    code: str
    name: str
    part_description: str
    form: Form
    part: shapely.Polygon
    variants: list[list[Mark]]


def _sign(code: str, name: str, description: str, form: Form, hosts: list[bodies.Body], part: list[Mark]) -> Sign:
    inked = [shapely.multipoints(as_xy(mark.points)).convex_hull.buffer(mark.width / 2 + 2) for mark in part]
    region = shapely.union_all(inked).convex_hull.simplify(0.7)
    variants = [body.contour + outside(body.filling, region) + part for body in hosts]
    return Sign(code, name, description, form, region, variants)


_NET = "58,8 82,7 95,22 95,44 74,46 59,33 z"
_DIADEM = "43,8 62,6 84,9 93,22 89,33 68,28 46,25 z"

SIGNS = [
    _sign(
        "S01", "Seeds", "Three heavy dots along the lower edge", Form.MAIN,
        [bodies.LIDDED, bodies.RIMMED, bodies.CLEFT],
        dots("28,78 50,81 72,78", 15) + lines("14,74 26,64 50,66 74,64 87,73", width=2.2),
    ),
    _sign(
        "S02", "Net", "A cross-hatched patch in the upper right corner", Form.MAIN,
        [bodies.RIMMED, bodies.FOOTED, bodies.LIDDED],
        lines(_NET, width=MEDIUM) + hatch(_NET, 45, 7, 2) + hatch(_NET, -45, 7, 2),
    ),
    _sign(
        "S03", "Wind", "A bold spiral in the upper left corner", Form.MAIN,
        [bodies.CLEFT, bodies.LIDDED, bodies.FOOTED],
        spiral(29 + 30j, 23, 2.1, 4.8),
    ),
    _sign(
        "S04", "Crossroads", "Crossed bands in a ring at the centre", Form.MAIN,
        [bodies.FOOTED, bodies.CLEFT, bodies.RIMMED],
        rings("50,48", 21, MEDIUM) + lines("36,34 50,47 64,62", "64,34 51,49 36,62", width=7),
    ),
    _sign(
        "S05", "Jewelled head", "A round ear spool with a black centre, behind the cheek", Form.MAIN,
        [bodies.LORD, bodies.BIRD, bodies.JAGUAR],
        rings("75,66", 16, 4) + dots("75,66", 14),
    ),
    _sign(
        "S06", "Crowned head", "A diadem with three black beads, at the top of the head", Form.MAIN,
        [bodies.JAGUAR, bodies.LORD, bodies.BIRD],
        lines(_DIADEM, width=MEDIUM) + dots("53,16 67,18 81,21", 11),
    ),
    _sign(
        "S07", "Flint", "Two heavy chevrons at the top", Form.TALL,
        [bodies.PLUME, bodies.BRACKET, bodies.BEADS],
        ticks("10,10 19,17 25,20 31,17 41,10", "9,22 19,30 25,33 31,30 42,22", 2, 6),
    ),
    _sign(
        "S08", "Pendant", "Two black drops at the foot", Form.TALL,
        [bodies.BEADS, bodies.PLUME],
        blot("17,87 21,100 19,108 12,106 12,99 z") + blot("33,87 39,99 38,107 31,108 29,100 z"),
    ),
    _sign(
        "S09", "Comb", "Three heavy teeth across the middle", Form.TALL,
        [bodies.BRACKET, bodies.BEADS, bodies.PLUME],
        ticks("12,49 28,48 45,49", "12,72 28,71 45,72", 3, 6.5),
    ),
    _sign(
        "S10", "Star", "An upright cross at the left end", Form.WIDE,
        [bodies.KNOT, bodies.SCALLOP, bodies.SCROLL],
        lines("23,11 22,24 23,38", "9,24 23,25 37,24", width=7),
    ),
    _sign(
        "S11", "Rain", "Slanting stripes at the right end", Form.WIDE,
        [bodies.SCROLL, bodies.KNOT, bodies.SCALLOP],
        ticks("88,9 81,40", "110,9 103,40", 3, 4.8),
    ),
    _sign(
        "S12", "Moon", "A black crescent under a dot, in the middle", Form.WIDE,
        [bodies.SCALLOP, bodies.SCROLL],
        blot("44,16 51,26 60,29 69,26 76,16 74,32 60,40 46,32 z") + dots("60,17", 9),
    ),
]  # fmt: skip
