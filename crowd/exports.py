"""A campaign's judgments as a table, with participants under their pseudonyms."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from crowd.kinds import kind_of
from crowd.models import Campaign, Judgment

COMMON = {
    "participant": "participant__pseudonym",
    "role": "item__role",
    "standing": "standing",
    "passed": "passed",
    "score": "score",
    "time": "created_at",
    "comment": "comment",
}


def judgments_of(campaign: Campaign, with_tests: bool) -> QuerySet[Judgment]:
    """The answers to a test question give away which it is, and its truth."""
    judgments = Judgment.objects.filter(item__campaign=campaign)
    return judgments if with_tests else judgments.exclude(standing=Judgment.Standing.TEST)


def judgment_table(campaign: Campaign, with_tests: bool = True) -> tuple[list[str], Iterator[list[Any]]]:
    kind = kind_of(campaign)
    judgments = judgments_of(campaign, with_tests).order_by("pk")
    values = judgments.values_list("item__data", "answer", "participant__simulated", *COMMON.values())
    rows = (
        [*row, *common, "yes" if simulated else "no"]
        for data, answer, simulated, *common in values.iterator()
        for row in kind.rows(data, answer)
    )
    return [*kind.columns, *COMMON, "simulated"], rows
