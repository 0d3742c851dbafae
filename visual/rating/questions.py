"""Test questions for raters: generated from glyphs outside the study, or written on a real item."""

from collections.abc import Sequence
from random import Random

from django.db import transaction

from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.questions import add_questions
from glyphlab.errors import Refusal
from training.models import Dataset, Sample
from visual.comparison.study import PREFERENCES, SCALE

ON_TARGET, OFF_TARGET = "on target", "off target"
ANY_RATING, ANY_VOTE = (SCALE[0], SCALE[-1]), (PREFERENCES[0], PREFERENCES[-1])


def right_answer(
    pair: Sequence[str],
    first: Sequence[int] = ANY_RATING,
    second: Sequence[int] = ANY_RATING,
    votes: Sequence[int] = ANY_VOTE,
    lesson: str = "",
) -> Json:
    return {"pair": list(pair), "ratings": [list(first), list(second)], "votes": list(votes), "lesson": lesson}


def generated_questions(dataset: Dataset, labels: list[int], used: set[int], count: int) -> list[Item]:
    """A heatmap on the diagnostic parts against one on the background, on glyphs of these signs that are not `used`."""
    from visual.rating.painting import Painter  # brings OpenCV and SciPy

    of_signs = dataset.samples.filter(label__in=labels).select_related("outline__glyph").order_by("index")
    spare = [sample for sample in of_signs if sample.outline.glyph_id not in used]
    Random(len(used)).shuffle(spare)

    def doubt(sample: Sample) -> tuple[bool, bool]:
        """On an undamaged glyph with marked parts, the right answer is beyond dispute."""
        return not sample.outline.glyph.parts, sample.outline.glyph.quality not in (None, 4)

    painter, questions = Painter(dataset), []
    for sample in sorted(spare, key=doubt)[:count]:
        # With no part marked, a heatmap over all the strokes is merely no bad one.
        least = 5 if sample.outline.glyph.parts else 4
        truth = right_answer([ON_TARGET, OFF_TARGET], (least, 7), (1, 3), (1, 2))
        heats = dict(zip(truth["pair"], painter.staged_heats(sample), strict=True))
        questions.append(Item(subject=sample.outline.glyph_id, data=painter.item_data(sample, heats), truth=[truth]))
    return questions


def generate_questions(campaign: Campaign, count: int) -> int:
    """Returns how many could be made."""
    dataset = campaign.project.datasets.filter(pk=campaign.options["dataset"]).first()
    used = set(campaign.items.values_list("subject", flat=True))
    if not dataset or not (questions := generated_questions(dataset, campaign.options["labels"], used, count)):
        raise Refusal("No other glyphs of the study's signs are left to make test questions from.")
    add_questions(campaign, questions)
    return len(questions)


@transaction.atomic
def write_question(item: Item, right: Json, role: str) -> Item:
    """Make a test question of a real item. Its glyph leaves the study, so nobody may have had it yet."""
    if item.role != Item.Role.WORK or item.campaign.items.filter(subject=item.subject, leases__isnull=False).exists():
        raise Refusal("Raters have had this glyph already. Choose another.")
    question = Item(subject=item.subject, data=item.data, truth=[right])
    add_questions(item.campaign, [question], role)
    return question
