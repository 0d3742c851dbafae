"""The participant's task for a researcher to try. Answers are checked and graded, and nothing is stored."""

from random import Random

from crowd.judging import check_answer, quiz_feedback
from crowd.kinds import Json, kind_of
from crowd.models import Campaign, Item
from crowd.questions import questions_of


def _secret(campaign: Campaign, item: Item) -> Json:
    return kind_of(campaign).draw_secret(campaign, item, Random(item.pk))  # the same when shown and when graded


def items_to_try(campaign: Campaign) -> list[Json]:
    """Two of the quiz and two of the work, as a participant is sent them."""
    quiz = questions_of(campaign).filter(role=Item.Role.QUIZ).order_by("?")[:2]
    real = campaign.items.filter(role=Item.Role.WORK).order_by("pk")
    start = Random().randrange(max(campaign.size - 1, 1))  # items are in random order, and shuffling them all is slow
    work = real.filter(pk__in=list(real.values_list("pk", flat=True)[start : start + 2]))
    return [{"id": item.pk, **kind_of(campaign).present(item, _secret(campaign, item))} for item in [*quiz, *work]]


def try_answer(campaign: Campaign, item: Item, answer: Json) -> Json | None:
    """The feedback that a participant would get in the quiz."""
    secret = _secret(campaign, item)
    checked, _comment = check_answer(item, secret, answer)
    return quiz_feedback(item, secret, checked)
