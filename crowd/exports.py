"""A campaign's judgments as a table, with participants under their pseudonyms."""

from collections.abc import Iterator
from typing import Any

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from crowd.kinds import kind_of
from crowd.models import Campaign, Judgment

BATCH = 2000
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
    judgments = campaign.judgments.all()
    return judgments if with_tests else judgments.exclude(standing=Judgment.Standing.TEST)


def judgment_table(campaign: Campaign, with_tests: bool = True) -> tuple[list[str], Iterator[list[Any]]]:
    kind = kind_of(campaign)
    # As text, since orjson is several times quicker than the fields' own decoding.
    texts = Cast("item__data", TextField()), Cast("answer", TextField())
    values = judgments_of(campaign, with_tests).values_list("pk", *texts, "participant__simulated", *COMMON.values())
    rows = (
        [*row, *common, "yes" if simulated else "no"]
        for _key, data, answer, simulated, *common in _in_batches(values)
        for row in kind.rows(orjson.loads(data), orjson.loads(answer))
    )
    return [*kind.columns, *COMMON, "simulated"], rows


def _in_batches(values: QuerySet[Judgment, Any]) -> Iterator[tuple[Any, ...]]:
    """One long query would hold a snapshot, and so keep the database from tidying up, for all of a slow download."""
    last = 0
    while keys := list(values.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:BATCH]):
        last = keys[-1]
        yield from values.filter(pk__gte=keys[0], pk__lte=last).order_by("pk")
