"""What a rating campaign's judgments say."""

from dataclasses import dataclass

import numpy as np

from crowd.models import Campaign, Judgment
from visual.comparison import ALPHA, FEWEST_CLUSTERS, PairedTest, Tally, ks_test, paired_test, tally_votes
from visual.rating import PREFERENCES, SCALE
from visual.rating.kind import vote_for


@dataclass(frozen=True)
class Condition:
    name: str
    histogram: list[int]
    mean: float
    positive: float  # the share of ratings above the middle of the scale


@dataclass(frozen=True)
class Report:
    conditions: list[Condition]
    judgments: int
    glyphs: int
    raters: int
    simulated: int  # raters
    ks_statistic: float
    ks_p: float
    paired: PairedTest | None
    votes: list[int]  # from "the first is much better" to "the second is"
    tally: Tally
    by_sign: dict[str, Tally]

    @property
    def verdict(self) -> str:
        if not self.paired:
            return f"Too few ratings for a verdict: it takes {FEWEST_CLUSTERS} glyphs and {FEWEST_CLUSTERS} raters."
        better, worse = sorted(self.conditions, key=lambda condition: -condition.mean)
        who = "Simulated raters" if self.simulated else "Raters"
        if self.paired.p < ALPHA:
            return (
                f"{who} found the heatmaps of {better.name} better than those of {worse.name}, by "
                f"{abs(self.paired.difference):.1f} points on the scale of 7. Chance is an unlikely explanation."
            )
        return (
            f"{who} showed no clear preference between {better.name} and {worse.name}. "
            f"A difference of up to {max(-self.paired.low, self.paired.high):.1f} points could have been missed."
        )


def rating_report(campaign: Campaign) -> Report | None:
    counted = Judgment.objects.filter(item__campaign=campaign, standing=Judgment.Standing.COUNTED)
    rows = list(counted.values_list("item", "participant", "answer"))
    if not rows:
        return None
    glyphs, raters, answers = zip(*rows, strict=True)
    names = campaign.options["conditions"]
    ratings = np.array([[answer["ratings"][name] for answer in answers] for name in names])
    votes = [vote_for(names[0], answer) for answer in answers]
    sign_of = {pk: data["sign"] for pk, data in campaign.items.values_list("pk", "data")}
    by_sign: dict[str, list[tuple[int, int]]] = {}
    for glyph, vote in zip(glyphs, votes, strict=True):
        by_sign.setdefault(sign_of[glyph], []).append((glyph, vote))
    ks_statistic, ks_p = ks_test(*ratings)
    return Report(
        conditions=[
            Condition(
                name, [int((given == step).sum()) for step in SCALE], float(given.mean()), float((given > 4).mean())
            )
            for name, given in zip(names, ratings, strict=True)
        ],
        judgments=len(rows),
        glyphs=len(set(glyphs)),
        raters=len(set(raters)),
        simulated=len(set(raters) & set(campaign.participants.exclude(simulated="").values_list("pk", flat=True))),
        ks_statistic=ks_statistic,
        ks_p=ks_p,
        paired=paired_test(ratings[0] - ratings[1], glyphs, raters),
        votes=[votes.count(step) for step in reversed(PREFERENCES)],
        tally=tally_votes(zip(glyphs, votes, strict=True)),
        by_sign={sign: tally_votes(by_sign[sign]) for sign in sorted(by_sign)},
    )
