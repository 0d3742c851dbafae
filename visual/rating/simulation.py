"""How simulated raters answer: from each heatmap's overlap with the diagnostic parts, plus noise."""

from random import Random

from crowd.kinds import Behaviour, Json
from visual.comparison.study import PREFERENCES, SCALE

NOISE = {Behaviour.CAREFUL: 0.6, Behaviour.SLOPPY: 1.3, Behaviour.CONFUSED: 0.6}
CONFUSED_SHARE = 0.3
FULL_MATCH = 0.75  # a blob cannot follow a part's edge, so nobody asks for an f of 1


def simulated_answer(matches: list[float], behaviour: Behaviour, random: Random) -> Json:
    if behaviour == Behaviour.SPAMMING:
        ratings, preference = [random.choice(SCALE) for _ in matches], random.choice(PREFERENCES)
    else:
        if behaviour == Behaviour.CONFUSED and random.random() < CONFUSED_SHARE:
            matches = matches[::-1]
        felt = [1 + 6 * min(match / FULL_MATCH, 1) + random.gauss(0, NOISE[behaviour]) for match in matches]
        ratings = [min(7, max(1, round(impression))) for impression in felt]
        preference = min(2, max(-2, round((felt[0] - felt[1]) / 1.3)))
    better = "Neither covers" if preference == 0 else f"Robot {'A' if preference > 0 else 'B'} covers"
    return {"ratings": ratings, "preference": preference, "comment": f"Simulated: {better} the telling part better."}
