"""The Bradley–Terry ranking: each condition has a strength, and beats another with the odds exp(the difference)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, stdtrit

from visual.comparison.paired import ALPHA, FEWEST_CLUSTERS
from visual.comparison.study import Scores

NEWTON_STEPS = 50


@dataclass(frozen=True)
class Rank:
    condition: str
    strength: float  # log odds against a condition of average strength
    low: float | None  # its 95 % interval
    high: float | None
    chance: float  # of beating one of the others, drawn at random


def bradley_terry(
    names: list[str], left: np.ndarray, right: np.ndarray, votes: Scores, *, by_rater: bool
) -> list[Rank]:
    """Strongest first. Empty where the conditions fall into groups that were never compared with each other.

    A tie is half a win. Each pair that met gets one more tie, which keeps an unbeaten condition's strength finite.
    """
    count, won = len(names), (np.sign(votes.value) + 1) / 2
    wins = np.zeros((count, count))
    np.add.at(wins, (left, right), won)
    np.add.at(wins, (right, left), 1 - won)
    wins += 0.5 * (wins + wins.T > 0)
    games = wins + wins.T
    if connected_components(games, directed=False)[0] > 1:
        return []

    strength = np.zeros(count)
    for _ in range(NEWTON_STEPS):
        chances = expit(strength[:, None] - strength)
        weights = games * chances * chances.T
        inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-10)
        strength += (inverse @ (wins - games * chances).sum(axis=1)).clip(-1, 1)
    strength -= strength.mean()

    def clustered(groups: np.ndarray) -> np.ndarray:
        """The sandwich variance of each strength."""
        surprise, sums = won - chances[left, right], np.zeros((groups.max() + 1, count))
        np.add.at(sums, (groups, left), surprise)
        np.add.at(sums, (groups, right), -surprise)
        return np.asarray(((sums @ inverse) ** 2).sum(axis=0) * len(sums) / (len(sums) - 1))

    groupings = [np.unique(keys, return_inverse=True)[1] for keys in (votes.item, votes.rater)[: 1 + by_rater]]
    clusters, reach = min(groups.max() + 1 for groups in groupings), None
    if clusters >= FEWEST_CLUSTERS:
        alone = np.diag(inverse)
        variance = alone + sum((clustered(groups) - alone).clip(0) for groups in groupings)
        reach = stdtrit(clusters - 1, 1 - ALPHA / 2) * np.sqrt(variance)
    return [
        Rank(
            names[index],
            float(strength[index]),
            None if reach is None else float(strength[index] - reach[index]),
            None if reach is None else float(strength[index] + reach[index]),
            float((chances[index].sum() - 0.5) / (count - 1)),
        )
        for index in np.argsort(-strength.round(9), kind="stable")
    ]
