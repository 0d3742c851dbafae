"""A study's answers as columns of numbers, wherever they were collected."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

SCALE = range(1, 8)
PREFERENCES = range(-2, 3)
MAX_CONDITIONS = 30


class Scores(NamedTuple):
    """Numbers that raters gave to items. Items and raters are indices."""

    item: np.ndarray
    rater: np.ndarray
    value: np.ndarray

    def where(self, chosen: np.ndarray) -> "Scores":
        return Scores(self.item[chosen], self.rater[chosen], self.value[chosen])

    def item_totals(self, items: int) -> tuple[np.ndarray, np.ndarray]:
        """Each item's sum and count."""
        return np.bincount(self.item, self.value, items), np.bincount(self.item, minlength=items)

    def item_means(self, items: int) -> np.ndarray:
        """NaN for an item without a score."""
        sums, counts = self.item_totals(items)
        return np.divide(sums, counts, out=np.full(items, np.nan), where=counts > 0)


@dataclass(frozen=True)
class Study:
    conditions: list[str]
    signs: list[str]  # of each item, or empty where that is not known
    scale: range

    ratings: Scores
    rated: np.ndarray  # the condition of each rating
    turn: np.ndarray  # 0 for a heatmap that was shown first, 1 for the second, -1 where that is not known

    votes: Scores  # positive for the left side
    left: np.ndarray  # the conditions on the two sides of each vote
    right: np.ndarray

    part_scores: np.ndarray  # items × conditions: the f-measure against marked diagnostic parts, or NaN
    simulated_raters: int

    @property
    def items(self) -> int:
        return len(self.signs)

    def votes_between(self, first: int, second: int) -> Scores:
        """Positive for `first`, whichever side it was on."""
        forwards = (self.left == first) & (self.right == second)
        backwards = (self.left == second) & (self.right == first)
        turned = self.votes._replace(value=np.where(forwards, self.votes.value, -self.votes.value))
        return turned.where(forwards | backwards)

    def votes_by_question(self) -> Scores:
        """Each pair of conditions on each item counts as an item. Positive for the pair's earlier condition."""
        count = len(self.conditions)
        pair = np.minimum(self.left, self.right) * count + np.maximum(self.left, self.right)
        question = np.unique(self.votes.item * count**2 + pair, return_inverse=True)[1]
        return Scores(question, self.votes.rater, self.votes.value * np.sign(self.right - self.left))

    def ratings_by_heatmap(self) -> Scores:
        """Each condition on each item counts as an item."""
        return self.ratings._replace(item=self.ratings.item * len(self.conditions) + self.rated)


class Numbering(dict[Hashable, int]):
    """Gives each name that it is asked for the next free index."""

    def __missing__(self, name: Hashable) -> int:
        self[name] = len(self)
        return self[name]


@dataclass
class Answers:
    """Collects answers one by one, under any names, into a Study."""

    scale: range = SCALE
    conditions: Numbering = field(default_factory=Numbering)
    items: Numbering = field(default_factory=Numbering)
    raters: Numbering = field(default_factory=Numbering)
    signs: dict[Hashable, str] = field(default_factory=dict)
    part_scores: dict[tuple[Hashable, str], float] = field(default_factory=dict)  # by item and condition
    simulated: set[Hashable] = field(default_factory=set)
    _ratings: list[int] = field(default_factory=list)
    _votes: list[int] = field(default_factory=list)

    def rate(self, item: Hashable, rater: Hashable, condition: str, rating: int, turn: int = -1) -> None:
        self._ratings += self.items[item], self.raters[rater], rating, self.conditions[condition], turn

    def vote(self, item: Hashable, rater: Hashable, left: str, right: str, preference: int) -> None:
        self._votes += self.items[item], self.raters[rater], preference, self.conditions[left], self.conditions[right]

    def study(self, order: list[str] | None = None) -> Study:
        """Conditions come in `order`, or else alphabetically, so that the order of the answers changes nothing."""
        names = order or sorted(map(str, self.conditions))
        place = np.array([names.index(str(name)) for name in self.conditions], int)
        ratings, votes = (np.array(flat, np.int64).reshape(-1, 5).T for flat in (self._ratings, self._votes))
        part_scores = np.full((len(self.items), len(names)), np.nan)
        for (item, condition), score in self.part_scores.items():
            if item in self.items:
                part_scores[self.items[item], names.index(condition)] = score
        return Study(
            conditions=names,
            signs=[self.signs.get(item, "") for item in self.items],
            scale=self.scale,
            ratings=Scores(*ratings[:3]),
            rated=place[ratings[3]],
            turn=ratings[4],
            votes=Scores(*votes[:3]),
            left=place[votes[3]],
            right=place[votes[4]],
            part_scores=part_scores,
            simulated_raters=len(self.simulated & self.raters.keys()),
        )
