"""The outline task, as `crowd` sees it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from annotation.outlining import KIND, concluding, grading
from annotation.outlining.answers import RATINGS, checked_marks
from annotation.outlining.forms import OptionsForm
from annotation.outlining.simulation import simulated_mark
from crowd.kinds import Behaviour, Conclusion, Grade, Json, TaskKind
from crowd.models import Campaign, Item
from glyphlab.files import inline_picture


class OutlineTask(TaskKind):
    name = KIND
    templates = "annotation/outline_task"
    options_form = OptionsForm
    list_url = "annotation:campaigns"
    tests_url = "annotation:questions"
    tabs = {"Review": "annotation:review", "Analysis": "annotation:analysis"}
    columns = ("item", "sign", "polygon", "variant", *RATINGS)
    tests_can_be_work = True

    def draw_secret(self, campaign: Campaign, item: Item, random: Random) -> Json:
        """The rule is fixed as the item is handed out, so that raising the threshold fails nobody in hindsight."""
        options = campaign.options
        early = options["early_iou"] is not None and campaign.begun * 2 < campaign.size
        return {"iou": options["early_iou" if early else "iou"], "band": options["band"]}

    def instructions_context(self, campaign: Campaign) -> Json:
        from annotation.outlining.instructions import examples  # brings OpenCV, which most commands can do without

        return {"example": examples()}

    def present(self, item: Item, secret: Json) -> Json:
        return {
            "picture": inline_picture(item.data["picture"]),
            "width": item.data["box"][2],
            "height": item.data["box"][3],
            "targets": [
                [inline_picture(picture) for _, picture in target["variants"]] for target in item.data["targets"]
            ],
        }

    def validate(self, item: Item, secret: Json, raw: Json) -> Json:
        return {"marks": checked_marks(item.data, raw)}

    def grade(self, item: Item, secret: Json, answer: Json) -> Grade:
        return grading.grade(grading.matches(item, secret, answer), secret)

    def feedback(self, item: Item, secret: Json, answer: Json) -> Json:
        return grading.feedback(item, secret, answer)

    def conclude(self, campaign: Campaign, item: Item, answers: Sequence[Json]) -> Conclusion:
        return concluding.conclude(answers, campaign.options["agreement"])

    def simulate(self, item: Item, secret: Json, behaviour: Behaviour, random: Random) -> Json:
        return {"marks": [simulated_mark(item.data, target, behaviour, random) for target in item.data["targets"]]}

    def rows(self, data: Json, answer: Json) -> Iterator[Sequence[Any]]:
        for target, mark in zip(data["targets"], answer["marks"], strict=True):
            variant = mark.get("variant") or ("none" if mark["outline"] else "")
            yield target["glyph"], target["sign"], mark["outline"] or "POLYGON EMPTY", variant, *map(mark.get, RATINGS)
