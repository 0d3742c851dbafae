"""A campaign's judgments as a table, with participants under their pseudonyms."""

from collections.abc import Iterator
from typing import Any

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


def judgment_table(campaign: Campaign) -> tuple[list[str], Iterator[list[Any]]]:
    kind = kind_of(campaign)
    judgments = Judgment.objects.filter(item__campaign=campaign).order_by("pk")
    values = judgments.values_list("item__data", "answer", "participant__simulated", *COMMON.values())
    rows = (
        [*row, *common, "yes" if simulated else "no"]
        for data, answer, simulated, *common in values.iterator()
        for row in kind.rows(data, answer)
    )
    return [*kind.columns, *COMMON, "simulated"], rows
