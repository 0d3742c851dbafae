"""Everything on a page that is not a glyph: rules, numerals, washes and the serpent."""

import numpy as np

from annotation.codex.brush import paint
from annotation.codex.marks import FINE, MEDIUM, Mark, blot, dots, dotted, lines, moved, rings, shifted, spiral, ticks
from annotation.codex.paper import Leaf

BAR = blot("-36,-3 -30,-4.4 0,-4 31,-4.6 37,-2 36,3.4 29,4.2 0,3.8 -30,4.6 -37,2.4 z")
SHELL_ZERO = (
    lines("-38,1 -18,-14 14,-15 38,-1", "-38,1 -16,15 16,14 38,-1", width=4.5)
    + lines("-32,0 0,3 32,-1", "-18,8 0,10 18,7", width=2)
    + ticks("-14,-12 -11,-5 -13,1", "12,-13 15,-6 13,1", 4, 2.4)
)

# The serpent faces left, and its neck ends at the origin, 44 pixels thick.
SKULL = "2,-22 -20,-36 -46,-44 -72,-34 -98,-34 -112,-50 -128,-48 -132,-28 -114,-10 -82,-6 -54,0 -46,12 -62,24 -96,26"
JAW = "-96,26 -108,34 -98,44 -60,46 -26,36 2,22"
SERPENT_HEAD = (
    lines(SKULL, JAW, "-70,-36 -66,-54 -46,-60 -28,-52 -24,-38", width=4.2)
    + lines("-122,-26 -106,-17 -80,-14 -48,-8 -36,12 -56,32 -94,35", "-62,-44 -48,-52 -33,-45", width=FINE)
    + lines("-112,-9 -110,10 -100,-7", "-92,-6 -88,7 -81,-5", "-74,-4 -70,7 -63,-2", "-92,25 -90,13 -81,25", width=2.2)
    + lines("-50,14 -84,14 -120,18 -142,8", "-120,18 -132,24 -140,34", width=MEDIUM)
    + lines("-26,-44 -8,-66 20,-70 36,-60 10,-56 -14,-36", "-10,-32 12,-48 40,-48 48,-38 22,-36 2,-24", width=2.4)
    + ticks("-66,46 -62,54 -54,60", "-30,38 -26,46 -18,52", 6)
    + rings("-48,-26", 10, 2.6)
    + dots("-50,-26", 9)
    + spiral(-119 - 38j, 8, 1.2, 2)
    + spiral(-18 + 2j, 15, 1.7, 2.4)
    + dotted("-102,-25 -84,-23 -66,-22", 5, 3)
)
SERPENT_HEAD_WASH = blot(f"{SKULL} {JAW} z")


def rule(layer: np.ndarray, start: complex, end: complex, width: float, rng: np.random.Generator) -> None:
    """A long line, drawn freehand."""
    points = np.linspace(start, end, 30) + rng.normal(0, 0.5, (30, 2)) @ np.array([1, 1j])
    paint([Mark(points, width), Mark(points[::-1], width)], rng).lay_on(layer)


def wash(layer: np.ndarray, left: float, top: float, right: float, bottom: float, rng: np.random.Generator) -> None:
    corners = [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]
    edge = np.linspace(corners, np.roll(corners, -1), 9, endpoint=False).T.ravel()
    paint([Mark(edge + rng.normal(0, 1.1, (len(edge), 2)) @ np.array([1, 1j]), 4, filled=True)], rng).lay_on(layer)


def numeral(layer: np.ndarray, centre: complex, rng: np.random.Generator) -> None:
    """A number below twenty: a bar is five, a dot is one and a shell is zero."""
    bars, ones = divmod(max(0, int(rng.integers(-2, 20))), 5)
    top = -7 * (bars + bool(ones) - 1)
    marks = [Mark(np.array([18 * (place - (ones - 1) / 2) + 1j * (top - 1)]), 12.5) for place in range(ones)]
    for row in range(bool(ones), bars + bool(ones)):
        marks += shifted(BAR, rng.normal(0, 1.2) + 1j * (top + 14 * row))
    tilt = np.exp(1j * rng.normal(0, 0.03))
    paint(moved(marks or SHELL_ZERO, lambda points: centre + tilt * points), rng).lay_on(layer)


def serpent(leaf: Leaf, left: float, right: float, middle: float, rng: np.random.Generator) -> None:
    """A serpent winding across the page, with a numeral in each bend."""
    neck, bends = complex(left + 146, middle), int(rng.integers(5, 7))
    along = np.linspace(0, 1, 241)
    phase, length = np.pi * bends * along, right - neck.real
    # A meander: it is the heading that swings like a sine, which keeps the bends round.
    course = np.cumsum(np.exp(1.3j * np.cos(phase)))
    spine = neck + length * course.real / course.real[-1]
    spine += 72j * course.imag / course.imag.max() * np.tanh(along * 17) ** 2
    heading = np.gradient(spine)
    side = 22j * heading / abs(heading) * np.minimum(1, 0.08 + 5 * (1 - along)) ** 0.7
    back, seam, belly = spine - side, spine + 0.4 * side, spine + side
    marks = [Mark(back, 4.4), Mark(belly, 4.4), Mark(seam, 1.8), *shifted(SERPENT_HEAD, neck)]
    marks += [Mark(np.linspace(seam[at], belly[at], 3), 1.8) for at in range(2, 232, 3)]
    for at in range(12, 212, 18):
        saddle = spine[at - 4 : at + 5] + side[at - 4 : at + 5] * (0.95 * np.sin(np.linspace(0, np.pi, 9)) ** 0.6 - 1)
        marks.append(Mark(saddle, 2, filled=True))
        marks += [Mark(np.array([spine[at + step] - 0.3 * side[at + step]]), 4) for step in (7, 9, 11)]
    scales = [Mark(np.r_[back, seam[::-1]], 1, filled=True), *shifted(SERPENT_HEAD_WASH, neck)]
    underside = [Mark(np.r_[belly, seam[::-1]], 1, filled=True)]
    facing_right = rng.random() < 0.5

    def face(points: np.ndarray) -> np.ndarray:
        return left + right - points.conj() if facing_right else points

    for layer, drawing in ((leaf.black, marks), (leaf.blue, scales), (leaf.ochre, underside)):
        paint(moved(drawing, face), rng).lay_on(layer)
    order = np.arange(1, bends)  # the crest fills the first bend
    for bend, centre in enumerate(face(neck + length * (order + 0.5) / bends - 66j * (-1) ** order)):
        numeral(leaf.black if bend % 2 else leaf.red, centre, rng)
