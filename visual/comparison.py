"""The statistics of a rating study. Plain Python: arrays in, frozen dataclasses out."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

ALPHA = 0.05
FEWEST_CLUSTERS = 5


@dataclass(frozen=True)
class PairedTest:
    difference: float  # the mean
    low: float  # its 95 % interval
    high: float
    p: float


def paired_test(differences: np.ndarray, glyphs: Sequence[Hashable], raters: Sequence[Hashable]) -> PairedTest | None:
    """Whether paired differences have a mean of zero, allowing for glyphs and raters both. None with too few of either.

    Ratings of one glyph hang together, and so do those of one rater. The mean's variance is the two-way clustered
    one: by glyph, plus by rater, less the part counted in both. It is never taken as less than any of the three.
    """
    residuals = differences - differences.mean() if len(differences) else differences
    groupings = [np.unique(np.asarray(keys), return_inverse=True)[1] for keys in (glyphs, raters)]
    sums = [np.bincount(groups, residuals) for groups in groupings]
    clusters = min(map(len, sums))
    if clusters < FEWEST_CLUSTERS:
        return None
    by_glyph, by_rater, alone = ((each**2).sum() * len(each) / (len(each) - 1) for each in (*sums, residuals))
    error = np.sqrt(max(by_glyph + by_rater - alone, by_glyph, by_rater, alone)) / len(differences)
    mean = float(differences.mean())
    # Where every difference is the same, all that can be said is what a sign test on the clusters says.
    p = 2 * stats.t.sf(abs(mean) / error, clusters - 1) if error else 2.0 ** (1 - clusters) if mean else 1.0
    reach = float(stats.t.ppf(1 - ALPHA / 2, clusters - 1) * error)
    return PairedTest(mean, mean - reach, mean + reach, float(p))


def ks_test(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The two-sample Kolmogorov–Smirnov statistic and its p. It takes every rating as independent."""
    test = stats.ks_2samp(first, second)
    return float(test.statistic), float(test.pvalue)


@dataclass(frozen=True)
class Tally:
    wins: int
    ties: int
    losses: int


def tally_votes(votes: Iterable[tuple[Hashable, int]]) -> Tally:
    """Glyphs won, tied and lost by the first model, from each glyph's summed votes (much = 2, slightly = 1)."""
    totals: dict[Hashable, int] = defaultdict(int)
    for glyph, vote in votes:
        totals[glyph] += vote
    signs = np.sign(list(totals.values()))
    return Tally(int((signs > 0).sum()), int((signs == 0).sum()), int((signs < 0).sum()))
