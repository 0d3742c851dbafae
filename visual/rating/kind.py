"""The rating task, as `crowd` sees it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from crowd.judging import clean_text
from crowd.kinds import Behaviour, Conclusion, Grade, Json, TaskKind, is_one_of
from crowd.models import Campaign, Item
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture
from visual.comparison.study import PREFERENCES, SCALE
from visual.rating import ALONE, KIND, TOGETHER
from visual.rating.simulation import simulated_answer


class RatingTask(TaskKind):
    name = KIND
    templates = "visual/rating_task"
    options_form = forms.Form
    list_url = "visual:campaigns"
    tests_url = "visual:questions"
    tabs = {"Report": "visual:report"}
    columns = ("item", "sign", "a", "b", "rating_a", "rating_b", "preference")

    def draw_secret(self, campaign: Campaign, item: Item, random: Random) -> Json:
        return {"sides": random.sample(sorted(item.data["heatmaps"]), 2), "parts": campaign.options["parts"]}

    def instructions_context(self, campaign: Campaign) -> Json:
        from visual.rating.instructions import examples  # brings OpenCV, which most commands can do without

        signs = [inline_picture(picture) for picture in campaign.options["sign_pictures"]]
        parts = campaign.options["parts"]
        return {"example": examples(), "signs": signs, "alone": parts != TOGETHER, "together": parts != ALONE}

    def present(self, item: Item, secret: Json) -> Json:
        heatmaps = [inline_picture(item.data["heatmaps"][side]["picture"]) for side in secret["sides"]]
        return {
            "description": item.data["description"],
            "references": [each | {"picture": inline_picture(each["picture"])} for each in item.data["references"]],
            "picture": inline_picture(item.data["picture"]),
            "heatmaps": heatmaps,
        }

    def validate(self, item: Item, secret: Json, raw: Json) -> Json:
        answer = {"sides": secret["sides"]}
        if secret["parts"] != TOGETHER:
            given = raw.get("ratings")
            if not isinstance(given, list) or len(given) != 2 or not all(is_one_of(each, SCALE) for each in given):
                raise Refusal(_("Please rate both robots from 1 to 7."))
            answer["ratings"] = dict(zip(secret["sides"], given, strict=True))
        if secret["parts"] != ALONE:
            if not is_one_of(raw.get("preference"), PREFERENCES):
                raise Refusal(_("Please say which robot did better."))
            if not clean_text(raw.get("comment", "")):
                raise Refusal(_("Please give your reason in a few words."))
            answer["preference"] = raw["preference"]
        return answer

    def grade(self, item: Item, secret: Json, answer: Json) -> Grade:
        def share_met(right: Json) -> float:
            checks: list[tuple[int, list[int]]] = []
            if "ratings" in answer:
                checks += zip((answer["ratings"][name] for name in right["pair"]), right["ratings"], strict=True)
            if "preference" in answer:
                checks.append((vote_for(right["pair"][0], answer), right["votes"]))
            return sum(low <= given <= high for given, (low, high) in checks) / len(checks)

        best = max(map(share_met, item.truth))
        return Grade(best == 1, best)

    def feedback(self, item: Item, secret: Json, answer: Json) -> Json:
        right = item.truth[0]
        sentences = [_("Well done.") if self.grade(item, secret, answer).passed else _("Not quite.")]
        if "ratings" in answer:
            for robot, side in zip("AB", secret["sides"], strict=True):
                low, high = right["ratings"][right["pair"].index(side)]
                ranged = _("Robot %(robot)s deserves from %(low)s to %(high)s.")
                sentences.append(ranged % {"robot": robot, "low": low, "high": high})
        if "preference" in answer:
            turn = 1 if secret["sides"][0] == right["pair"][0] else -1
            sentences.append(_accepted_votes(*sorted(turn * vote for vote in right["votes"])))
        usual = _("A good robot colours what tells this sign apart, and little else.")
        return {"message": " ".join([*sentences, right["lesson"] or usual])}

    def conclude(self, campaign: Campaign, item: Item, answers: Sequence[Json]) -> Conclusion:
        """Raters may differ: that is what the study measures. The report reads the judgments themselves."""
        return Conclusion(agreed=True, certainty=1, result={})

    def simulate(self, item: Item, secret: Json, behaviour: Behaviour, random: Random) -> Json:
        return simulated_answer([item.data["heatmaps"][side]["match"] for side in secret["sides"]], behaviour, random)

    def rows(self, data: Json, answer: Json) -> Iterator[Sequence[Any]]:
        ratings = [answer.get("ratings", {}).get(side) for side in answer["sides"]]
        yield data["glyph"], data["sign"], *answer["sides"], *ratings, answer.get("preference")


def vote_for(condition: str, answer: Json) -> int:
    return answer["preference"] if answer["sides"][0] == condition else -answer["preference"]


def _accepted_votes(low: int, high: int) -> str:
    """Positive is for Robot A."""
    names = [_("B, much"), _("B, slightly"), _("The same"), _("A, slightly"), _("A, much")]
    accepted = " / ".join(f"“{names[PREFERENCES.index(vote)]}”" for vote in range(high, low - 1, -1))
    return _("Which did better: %(accepted)s.") % {"accepted": accepted}
