"""Test questions: making, editing and withdrawing them, and seeing which ones people miss."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from crowd.catching_up import catch_up
from crowd.judging import grade_answer
from crowd.kinds import Json, kind_of
from crowd.locking import locked
from crowd.models import Campaign, Item
from crowd.prepared import save_fields
from crowd.trust import review_people
from glyphlab.audit.watching import remark
from glyphlab.errors import Refusal
from glyphlab.templatetags.dashboard import counted

TEST_ROLES = (Item.Role.QUIZ, Item.Role.HIDDEN)
ANSWERS_TO_FLAG = 5


def questions_of(campaign: Campaign) -> QuerySet[Item]:
    return Item.objects.filter(campaign=campaign, role__in=TEST_ROLES, state=Item.State.OPEN)


def hidden_questions(campaign: Campaign) -> QuerySet[Item]:
    return questions_of(campaign).filter(role=Item.Role.HIDDEN)


def with_flags(questions: QuerySet[Item]) -> QuerySet[Any]:
    """Adds `flagged`, where most of at least five people missed it."""
    return questions.annotate(flagged=Q(answers__gte=ANSWERS_TO_FLAG, answers__lt=F("misses") * 2))


def hidden_wanted(campaign: Campaign) -> int:
    """Enough for one participant to reach their limit, as nobody gets a question twice."""
    return max(1, (campaign.max_per_participant - campaign.quiz_size - 2) // campaign.sheet_size + 1)


def add_questions(campaign: Campaign, questions: Sequence[Item], role: str = "") -> None:
    """Add unsaved items that have a subject, data and truth. Without a role, the quiz's pool is filled first.

    A real item on the same subject gives way, unless someone has had it.
    """
    with locked(campaign.pk) as campaign:
        subjects = [question.subject for question in questions]
        if questions_of(campaign).filter(subject__in=subjects).exists():
            raise Refusal("That is a test question already.")
        untouched = campaign.items.filter(subject__in=subjects, role=Item.Role.WORK, leases=None)
        campaign.size -= untouched.delete()[0]
        campaign.save(update_fields=["size"])

        # Half as many again as one quiz takes, so that neighbours don't all get the same.
        wanted = campaign.quiz_size * 3 // 2 if len(questions) > campaign.quiz_size * 2 else campaign.quiz_size
        for_quiz = wanted - questions_of(campaign).filter(role=Item.Role.QUIZ).count()
        for index, question in enumerate(questions):
            question.campaign = campaign
            question.role = role or (Item.Role.QUIZ if index < for_quiz else Item.Role.HIDDEN)
            _require_truth(question.truth)
        Item.objects.bulk_create(questions)
    remark(f"Made {counted(len(questions), 'test question')}, in place of any real items on the same subjects.")


def edit_question(question: Item, truth: list[Json]) -> None:
    _require_truth(truth)
    question.truth = truth
    with locked(question.campaign_id) as campaign:
        question.save(update_fields=["truth"])
        _grade_again(campaign, question)


def withdraw_question(question: Item) -> None:
    """Answers to it count no more. Where it had taken a real item's place, that comes back."""
    with locked(question.campaign_id) as campaign:
        pool = questions_of(campaign).filter(role=question.role)
        if not pool.filter(pk=question.pk).exists():
            return
        if campaign.state != Campaign.State.DRAFT and question.role == Item.Role.QUIZ and pool.count() == 1:
            raise Refusal("This is the quiz's last question. Add another before withdrawing it.")
        pool.filter(pk=question.pk).update(state=Item.State.WITHDRAWN)
        _grade_again(campaign, question)
        real = campaign.items.filter(subject=question.subject, role=Item.Role.WORK)
        if kind_of(campaign).tests_can_be_work and not real.exists():
            campaign.items.create(subject=question.subject, data=question.data, needed=campaign.min_judgments)
            campaign.size += 1
            campaign.save(update_fields=["size"])


def _require_truth(truth: list[Json]) -> None:
    if not truth:
        raise Refusal("A test question needs at least one right answer.")


def _grade_again(campaign: Campaign, question: Item) -> None:
    people = list(question.judgments.values_list("participant", flat=True))
    catch_up(campaign, regrade, people, 60, f"Grade {len(people):,} answers again", question=question.pk)


def regrade(campaign: Campaign, people: list[int], question: int) -> None:
    item, changed = campaign.items.get(pk=question), []
    judgments = item.judgments.filter(participant__in=people).select_related("lease", "participant")
    for judgment in judgments:
        grade, before = grade_answer(item, judgment.lease.secret, judgment.answer), judgment.passed
        passed, score = (grade.passed, grade.score) if grade else (None, None)
        if (passed, score) != (before, judgment.score):
            judgment.passed, judgment.score = passed, score
            save_fields(judgment, "passed", "score")
        if passed != before:
            item.answers += (graded := (passed is not None) - (before is not None))
            item.misses += (passed is False) - (before is False)
            judgment.participant.tests_answered += graded
            judgment.participant.tests_passed += bool(passed) - bool(before)
            save_fields(judgment.participant, "tests_answered", "tests_passed")
            changed.append(judgment.participant_id)
    save_fields(item, "answers", "misses")
    review_people(campaign, changed)
