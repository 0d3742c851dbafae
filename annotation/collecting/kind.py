"""The collection task, as `crowd` sees it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from annotation.collecting import KIND
from annotation.collecting.building import known_cuts
from annotation.collecting.matching import f_measure, matched
from annotation.cutting import checked_box
from annotation.geometry import Box
from annotation.guesses import can_guess
from crowd.kinds import Behaviour, Conclusion, Grade, Json, TaskKind
from crowd.models import Campaign, Item, Judgment
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture

MAX_CUTS = 500


class OptionsForm(forms.Form):
    iou = forms.FloatField(
        label="IoU threshold", min_value=0.05, max_value=1, help_text="How closely two boxes must match, 0 to 1."
    )
    pass_mark = forms.FloatField(
        min_value=0.05, max_value=1, help_text="The f-measure of right glyphs that passes a test question."
    )


def checked_cuts(item: Item, raw: Any) -> list[Json]:
    """From the browser's cuts, which are measured from the picture's corner."""
    codes = {sign["id"]: sign["code"] for sign in item.campaign.options["signs"]}
    if not isinstance(raw, list) or len(raw) > MAX_CUTS or not all(isinstance(cut, dict) for cut in raw):
        raise Refusal(_("Your answer could not be read. Please undo your last change and try again."))
    if not all(type(cut.get("sign")) is int and cut["sign"] in codes for cut in raw):
        raise Refusal(_("Please choose a sign for every box. Those without one are orange."))
    area = Box(*item.data["box"])
    return [{"box": list(checked_box(c.get("box"), area)), "sign": c["sign"], "code": codes[c["sign"]]} for c in raw]


def as_shown(item: Item, cuts: Sequence[Json]) -> list[Json]:
    left, top = item.data["box"][:2]
    return [{"box": [c["box"][0] - left, c["box"][1] - top, *c["box"][2:]], "sign": c["sign"]} for c in cuts]


def palette_of(campaign: Campaign) -> list[Json]:
    return [
        sign | {"picture": sign["picture"] and inline_picture(sign["picture"])} for sign in campaign.options["signs"]
    ]


def _roughened(cuts: Sequence[Json], area: Sequence[int], share: float, random: Random) -> list[Json]:
    """As another hand would have cut them."""
    rough = []
    for cut in cuts:
        left, top, width, height = cut["box"]
        x = min(max(left + round(random.uniform(-share, share) * width), area[0]), area[0] + area[2] - width)
        y = min(max(top + round(random.uniform(-share, share) * height), area[1]), area[1] + area[3] - height)
        rough.append(cut | {"box": [x, y, width, height]})
    return rough


class CollectingTask(TaskKind):
    name = KIND
    templates = "annotation/collecting_task"
    options_form = OptionsForm
    list_url = "annotation:collections"
    tests_url = "annotation:collection-questions"
    tabs = {"Review": "annotation:collection-review"}
    columns = ("page", "area", "step", "sign", *Box._fields)
    tests_can_be_work = False

    def draw_secret(self, campaign: Campaign, item: Item, random: Random) -> Json:
        """`earlier` is the work that this person is to check, if there is any."""
        rule = {"iou": campaign.options["iou"], "pass_mark": campaign.options["pass_mark"]}
        if item.role == Item.Role.WORK:
            latest = item.judgments.filter(standing=Judgment.Standing.COUNTED).order_by("pk").last()
            return rule | {"earlier": latest and latest.answer["cuts"]}
        if random.random() < 0.5:
            return rule | {"earlier": None}
        # A test of checking: the right answer with a mistake planted in it, so that waving it through fails.
        cuts = _roughened(item.truth[0]["cuts"], item.data["box"], 0.04, random)
        spoilt = cuts.pop(planted := random.randrange(len(cuts)))
        if others := [sign for sign in campaign.options["signs"] if sign["id"] != spoilt["sign"]]:
            cuts.insert(planted, spoilt | {"sign": random.choice(others)["id"]})
        return rule | {"earlier": cuts, "planted": item.truth[0]["cuts"][planted]}

    def instructions_context(self, campaign: Campaign) -> Json:
        return {"palette": {"signs": palette_of(campaign), "guesses": can_guess(campaign.project_id)}}

    def present(self, item: Item, secret: Json) -> Json:
        return {
            "picture": inline_picture(item.data["picture"]),
            "width": item.data["box"][2],
            "height": item.data["box"][3],
            "earlier": None if secret["earlier"] is None else as_shown(item, secret["earlier"]),
        }

    def validate(self, item: Item, secret: Json, raw: Json) -> Json:
        if not (cuts := checked_cuts(item, raw.get("cuts"))) and raw.get("empty") is not True:
            raise Refusal(_("Please cut out the glyphs, or tick “There is no glyph here”."))
        return {"cuts": cuts, "checking": secret["earlier"] is not None}

    def grade(self, item: Item, secret: Json, answer: Json) -> Grade:
        score = max(f_measure(answer["cuts"], right["cuts"], secret["iou"]) for right in item.truth)
        planted = [cut for cut in item.truth[0]["cuts"] if cut == secret.get("planted")]  # unless it was edited since
        mended = not planted or bool(matched(answer["cuts"], planted, secret["iou"]))
        return Grade(score >= secret["pass_mark"] and mended, score)

    def feedback(self, item: Item, secret: Json, answer: Json) -> Json:
        truth = item.truth[0]["cuts"]
        counts = {"right": len(matched(answer["cuts"], truth, secret["iou"])), "all": len(truth)}
        verdict = _("Well done.") if self.grade(item, secret, answer).passed else _("Not quite.")
        tally = _("You have %(right)s of our %(all)s glyphs, which are shown in green.") % counts
        return {"message": f"{verdict} {tally}", "truth": as_shown(item, truth)}

    def conclude(self, campaign: Campaign, item: Item, answers: Sequence[Json]) -> Conclusion:
        """Work stands once the next person has left it as it was. A correction is checked in its turn."""
        cuts = answers[-1]["cuts"]
        if len(answers) == 1:
            return Conclusion(False, 0, {"cuts": cuts}, "Nobody has checked this.")
        agreement = f_measure(cuts, answers[-2]["cuts"], campaign.options["iou"])
        flag = "" if agreement == 1 else "The last person corrected this, and nobody has checked the correction."
        return Conclusion(agreement == 1, agreement, {"cuts": cuts}, flag)

    def simulate(self, item: Item, secret: Json, behaviour: Behaviour, random: Random) -> Json:
        signs = [sign["id"] for sign in item.campaign.options["signs"]]
        known = item.truth[0]["cuts"] if item.truth else known_cuts(item.campaign, item.data["page"], item.data["box"])
        slips = {Behaviour.CAREFUL: 0, Behaviour.SLOPPY: 0.15, Behaviour.CONFUSED: 0.4, Behaviour.SPAMMING: 1}[
            behaviour
        ]
        cuts = _roughened(known, item.data["box"], 0.03 + slips / 3, random)
        cuts = [cut | {"sign": random.choice(signs)} if random.random() < slips else cut for cut in cuts]
        if behaviour == Behaviour.SPAMMING and secret["earlier"]:
            cuts = secret["earlier"]
        return {"cuts": as_shown(item, cuts), "empty": not cuts}

    def rows(self, data: Json, answer: Json) -> Iterator[Sequence[Any]]:
        item = data["page"], " ".join(map(str, data["box"])), "check" if answer["checking"] else "cut"
        for cut in answer["cuts"] or [{"code": "", "box": [""] * 4}]:
            yield *item, cut["code"], *cut["box"]
