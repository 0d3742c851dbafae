"""How simulated participants draw: the known outline, spoiled according to their behaviour."""

import math
from random import Random

import numpy as np
import shapely
from shapely import affinity

from annotation.geometry import Box, Region, areas_of, rings_of
from annotation.models import Outline
from crowd.kinds import Behaviour, Json

# As shares of the glyph's size: the margin that they leave, and how far their hand strays.
CARELESSNESS = {Behaviour.CAREFUL: (0.02, 0.012), Behaviour.SLOPPY: (0.06, 0.04), Behaviour.CONFUSED: (0.02, 0.012)}
CONFUSED_SHARE = 0.3
# For each level of damage, how often they overlook a part of the glyph.
OVERLOOKING = {Behaviour.CAREFUL: 0.01, Behaviour.SLOPPY: 0.08, Behaviour.CONFUSED: 0.01}


def simulated_mark(data: Json, target: Json, behaviour: Behaviour, random: Random) -> Json:
    box, variants = Box(*data["box"]), len(target["variants"])
    if behaviour == Behaviour.SPAMMING:
        ratings = {name: random.randint(1, 5) for name in ("similarity", "damage", "difficulty")}
        return {"rings": list(rings_of(_scribble(box, random))), "variant": random.randrange(variants), **ratings}

    outlines = Outline.objects.filter(glyph=target["glyph"]).order_by("pk")
    if not (known := outlines.values_list("geometry", "glyph__quality").first()):
        return {"missing": True}
    region, damage = shapely.from_wkt(known[0]), 2 if known[1] is None else 5 - known[1]
    if behaviour == Behaviour.CONFUSED and random.random() < CONFUSED_SHARE:
        region = _neighbour(data, target, region, random)
    if random.random() < OVERLOOKING[behaviour] * damage:
        region = _without_a_side(region, random)

    def near(level: float) -> int:
        return min(5, max(1, round(random.gauss(level, 0.6))))

    return {
        "rings": list(rings_of(by_hand(region, behaviour, random), box[:2])),
        # They cannot see, so they lean to one variant for each glyph, as people who can would.
        "variant": target["glyph"] % variants if random.random() < 0.8 else random.randrange(variants),
        "similarity": near(4.6 - damage / 3),
        "damage": near(damage),
        "difficulty": near(1.2 + damage / 2),
    }


def by_hand(region: Region, behaviour: Behaviour, random: Random, points: int = 22) -> Region:
    margin, tremor = (share * math.sqrt(region.area) for share in CARELESSNESS[behaviour])
    loose = region.buffer(margin * random.uniform(0.3, 1.5), quad_segs=2)
    boundary = loose.exterior if isinstance(loose, shapely.Polygon) else loose.convex_hull.exterior
    corners = shapely.get_coordinates(boundary.simplify(boundary.length / points / 8))[:-1]
    strays = np.array([(random.gauss(0, tremor), random.gauss(0, tremor)) for _ in range(len(corners) + 1)])
    return shapely.Polygon(corners + strays[1:] + strays[0] / 2)


def _without_a_side(region: Region, random: Random) -> Region:
    angle, shift = random.uniform(0, math.tau), random.uniform(0.25, 0.45) * math.sqrt(region.area)
    rest = region.intersection(affinity.translate(region.convex_hull, shift * math.cos(angle), shift * math.sin(angle)))
    return areas_of(rest) or region


def _scribble(box: Box, random: Random) -> Region:
    x, y, reach = random.uniform(0.3, 0.7) * box.width, random.uniform(0.3, 0.7) * box.height, min(box[2:]) * 0.3
    angles = [math.tau * (step + random.random() / 2) / 4 for step in range(4)]
    return shapely.Polygon([(x + reach * math.cos(angle), y + reach * math.sin(angle)) for angle in angles])


def _neighbour(data: Json, target: Json, region: Region, random: Random) -> Region:
    block = Box(*data["box"]).region
    others = Outline.objects.filter(glyph__page=data["page"], current=True).exclude(glyph=target["glyph"])
    regions = shapely.from_wkt(list(others.order_by("pk").values_list("geometry", flat=True)))
    in_block = [other for other in regions[shapely.intersects(regions, block)] if block.contains(other.centroid)]
    return random.choice(in_block) if in_block else affinity.rotate(region, 180, block.centroid)
