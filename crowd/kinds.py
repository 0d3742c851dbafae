"""What a kind of task must provide. `crowd` knows nothing else about the tasks that it hands out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any

from django import forms

from crowd.models import Campaign, Item

Json = dict[str, Any]


@dataclass(frozen=True)
class Grade:
    passed: bool
    score: float


@dataclass(frozen=True)
class Conclusion:
    agreed: bool  # if not, the item asks for another judgment, up to the campaign's cap
    certainty: float
    result: Json
    flag: str = ""


class Behaviour(StrEnum):
    CAREFUL = "careful"
    SLOPPY = "sloppy"
    SPAMMING = "spamming"
    CONFUSED = "confused"  # careful, but often about the wrong thing


class TaskKind(ABC):
    name: str
    # A folder of templates: task.html and instructions.html for participants, and head.html for their script and style.
    templates: str
    options_form: type[forms.Form]  # the keys of `Campaign.options` that may be changed later
    list_url: str  # the name of the URL that lists this kind's campaigns
    tests_url: str  # and of the one where its test questions are made
    tabs: dict[str, str]  # further pages of a campaign, as label: URL name
    columns: Sequence[str]  # of `rows`
    tests_can_be_work = False  # whether a test question without its truth is a proper real item

    def draw_secret(self, campaign: Campaign, item: Item, random: Random) -> Json:
        """Private state for one lease."""
        return {}

    def instructions_context(self, campaign: Campaign) -> Json:
        return {}

    @abstractmethod
    def present(self, item: Item, secret: Json) -> Json:
        """All that the browser gets, pictures included. A test question must look like any other item."""

    @abstractmethod
    def validate(self, item: Item, secret: Json, raw: Json) -> Json:
        """The answer as it is to be stored. Raises a Refusal that the participant can act on."""

    @abstractmethod
    def grade(self, item: Item, secret: Json, answer: Json) -> Grade:
        """Against any of the test question's right answers."""

    @abstractmethod
    def feedback(self, item: Item, secret: Json, answer: Json) -> Json:
        """What a quiz answer teaches: a `message`, and whatever the kind's script needs to show the truth."""

    @abstractmethod
    def conclude(self, campaign: Campaign, item: Item, answers: Sequence[Json]) -> Conclusion:
        """Aggregate an item's counted answers, and say whether they are enough."""

    @abstractmethod
    def simulate(self, item: Item, secret: Json, behaviour: Behaviour, random: Random) -> Json:
        """What the browser of such a participant would send."""

    @abstractmethod
    def rows(self, data: Json, answer: Json) -> Iterator[Sequence[Any]]:
        """One answer to the item with this data, as rows of a table."""


def is_one_of(value: Any, choices: range) -> bool:
    """For checking what a browser sent, where `true` and `1.0` are not 1."""
    return type(value) is int and value in choices


_kinds: dict[str, TaskKind] = {}


def register_kind(kind: TaskKind) -> None:
    _kinds[kind.name] = kind


def kind_of(campaign: Campaign) -> TaskKind:
    return _kinds[campaign.kind]
