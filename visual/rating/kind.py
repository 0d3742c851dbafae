"""The rating task, as `crowd` sees it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from crowd.kinds import Behaviour, Conclusion, Grade, Json, TaskKind, is_one_of
from crowd.models import Campaign, Item
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture
from visual.rating import KIND, PREFERENCES, SCALE
from visual.rating.simulation import simulated_answer


class RatingTask(TaskKind):
    name = KIND
    templates = "visual/rating_task"
    options_form = forms.Form
    list_url = "visual:campaigns"
    tests_url = "visual:questions"
    tabs = {"Report": "visual:report"}
    columns = ("item", "sign", "a", "b", "rating_a", "rating_b", "preference")
    requires_comment = True

    def draw_secret(self, campaign: Campaign, item: Item, random: Random) -> Json:
        return {"sides": random.sample(sorted(item.data["heatmaps"]), 2)}

    def instructions_context(self, campaign: Campaign) -> Json:
        from visual.rating.instructions import examples  # brings OpenCV, which most commands can do without

        signs = [inline_picture(picture) for picture in campaign.options["sign_pictures"]]
        return {"example": examples(), "signs": signs}

    def present(self, item: Item, secret: Json) -> Json:
        heatmaps = [inline_picture(item.data["heatmaps"][side]["picture"]) for side in secret["sides"]]
        return {
            "description": item.data["description"],
            "references": [each | {"picture": inline_picture(each["picture"])} for each in item.data["references"]],
            "picture": inline_picture(item.data["picture"]),
            "heatmaps": heatmaps,
        }

    def validate(self, item: Item, secret: Json, raw: Json) -> Json:
        ratings = raw.get("ratings")
        if not isinstance(ratings, list) or len(ratings) != 2 or not all(is_one_of(each, SCALE) for each in ratings):
            raise Refusal(_("Please rate both robots from 1 to 7."))
        if not is_one_of(raw.get("preference"), PREFERENCES):
            raise Refusal(_("Please say which robot did better."))
        sides = secret["sides"]
        return {"sides": sides, "ratings": dict(zip(sides, ratings, strict=True)), "preference": raw["preference"]}

    def grade(self, item: Item, secret: Json, answer: Json) -> Grade:
        def share_met(right: Json) -> float:
            met = [low <= answer["ratings"][name] <= high for name, (low, high) in right["ratings"].items()]
            return (sum(met) + (vote_for(right["better"], answer) > 0)) / (len(met) + 1)

        best = max(map(share_met, item.truth))
        return Grade(best == 1, best)

    def feedback(self, item: Item, secret: Json, answer: Json) -> Json:
        right = item.truth[0]
        good, bad = sorted(secret["sides"], key=lambda side: side != right["better"])
        letters = dict(zip(secret["sides"], "AB", strict=True))
        lesson = _(
            "Robot %(good)s marked what tells this sign apart, and deserves %(least)s or more. "
            "Robot %(bad)s missed it, and deserves %(most)s or less."
        ) % {
            "good": letters[good],
            "bad": letters[bad],
            "least": right["ratings"][good][0],
            "most": right["ratings"][bad][1],
        }
        opening = _("Well done.") if self.grade(item, secret, answer).passed else _("Not quite.")
        return {"message": f"{opening} {lesson}"}

    def conclude(self, campaign: Campaign, item: Item, answers: Sequence[Json]) -> Conclusion:
        """Raters may differ: that is what the study measures. The report reads the judgments themselves."""
        return Conclusion(agreed=True, certainty=1, result={})

    def simulate(self, item: Item, secret: Json, behaviour: Behaviour, random: Random) -> Json:
        return simulated_answer([item.data["heatmaps"][side]["match"] for side in secret["sides"]], behaviour, random)

    def rows(self, data: Json, answer: Json) -> Iterator[Sequence[Any]]:
        ratings = [answer["ratings"][side] for side in answer["sides"]]
        yield data["glyph"], data["sign"], *answer["sides"], *ratings, answer["preference"]


def vote_for(condition: str, answer: Json) -> int:
    return answer["preference"] if answer["sides"][0] == condition else -answer["preference"]
