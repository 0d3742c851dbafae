"""Everything that a study's answers say, in numbers."""

import warnings
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.stats import ks_2samp

from visual.comparison.paired import ALPHA, PairedTest, holm, paired_test, vote_test
from visual.comparison.ranking import Rank, bradley_terry
from visual.comparison.raters import PartAgreement, krippendorff_alpha, order_bias, part_agreement, side_bias
from visual.comparison.study import PREFERENCES, Scores, Study


@dataclass(frozen=True)
class Condition:
    name: str
    ratings: int
    histogram: list[int]
    item_histogram: list[int]  # of the items' mean ratings, rounded
    mean: float
    positive: float  # the share of ratings above the middle of the scale
    items_positive: float  # and of the items' rounded means


@dataclass(frozen=True)
class Tally:
    """Items won, tied and lost by a comparison's first condition."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    ks_statistic: float | None
    ks_p: float | None  # takes every rating as independent
    rating_test: PairedTest | None
    vote_test: PairedTest | None
    votes: list[int]  # from "a is much better" to "b is"
    tally: Tally  # by summed votes, or in a study without votes by mean ratings
    by_sign: list[tuple[str, Tally]]
    test: PairedTest | None  # the one that the verdict rests on: of ratings, where the study has any
    holm_p: float | None = None

    @property
    def winner(self) -> str | None:
        if not self.test or self.holm_p is None or self.holm_p >= ALPHA:
            return None
        return self.a if self.test.difference > 0 else self.b


@dataclass(frozen=True)
class Findings:
    names: list[str]
    scale: range
    ratings: int
    votes: int
    items: int
    raters: int
    simulated_raters: int
    conditions: list[Condition]  # those with ratings
    comparisons: list[Comparison]
    ranking: list[Rank]
    rating_alpha: float | None
    vote_alpha: float | None
    side_bias: PairedTest | None
    order_bias: PairedTest | None
    part_agreement: PartAgreement | None


def analyse(study: Study) -> Findings:
    ratings = [study.ratings.where(study.rated == index) for index in range(len(study.conditions))]
    means = [scores.item_means(study.items) for scores in ratings]
    pairs = list(combinations(range(len(study.conditions)), 2))
    signs = np.unique(study.signs, return_inverse=True)
    compared = [found for a, b in pairs if (found := _compare(study, a, b, ratings, means[a] - means[b], signs))]
    # A pair that cannot be tested yet still counts among those that were tried.
    corrected = holm([each.test.p if each.test else 1 for each in compared])
    return Findings(
        names=study.conditions,
        scale=study.scale,
        ratings=len(study.rated),
        votes=len(study.left),
        items=study.items,
        raters=len(np.union1d(study.ratings.rater, study.votes.rater)),
        simulated_raters=study.simulated_raters,
        conditions=[
            _summarise(name, scores.value, mean, study.scale)
            for name, scores, mean in zip(study.conditions, ratings, means, strict=True)
            if len(scores.value)
        ],
        comparisons=[
            replace(each, holm_p=p) if each.test else each for each, p in zip(compared, corrected, strict=True)
        ],
        ranking=_rank(study, pairs, means) if len(study.conditions) > 2 else [],
        rating_alpha=krippendorff_alpha(study.ratings_by_heatmap()),
        vote_alpha=krippendorff_alpha(study.votes_by_question()),
        side_bias=side_bias(study),
        order_bias=order_bias(study),
        part_agreement=part_agreement(study),
    )


def _histogram(values: np.ndarray, steps: range) -> list[int]:
    return np.bincount(values.astype(int) - steps[0], minlength=len(steps)).tolist()


def _summarise(name: str, values: np.ndarray, item_means: np.ndarray, scale: range) -> Condition:
    rounded, middle = np.floor(item_means[~np.isnan(item_means)] + 0.5), (scale[0] + scale[-1]) / 2
    return Condition(
        name=name,
        ratings=len(values),
        histogram=_histogram(values, scale),
        item_histogram=_histogram(rounded, scale),
        mean=float(values.mean()),
        positive=float((values > middle).mean()),
        items_positive=float((rounded > middle).mean()),
    )


def _compare(
    study: Study, a: int, b: int, ratings: list[Scores], lead: np.ndarray, signs: tuple[np.ndarray, np.ndarray]
) -> Comparison | None:
    votes, rated = study.votes_between(a, b), len(ratings[a].value) and len(ratings[b].value)
    if not rated and not len(votes.value):
        return None
    with warnings.catch_warnings(action="ignore"):  # that it falls back on the asymptotic p
        ks = ks_2samp(ratings[a].value, ratings[b].value) if rated else None
    if len(study.left):
        lead = votes.item_means(study.items)
    codes, sign_of = signs
    counts = np.array([np.bincount(sign_of[won], minlength=len(codes)) for won in (lead > 0, lead == 0, lead < 0)])
    of_ratings, of_votes = paired_test(ratings[a], ratings[b]), vote_test(votes)
    return Comparison(
        a=study.conditions[a],
        b=study.conditions[b],
        ks_statistic=float(ks.statistic) if ks else None,
        ks_p=float(ks.pvalue) if ks else None,
        rating_test=of_ratings,
        vote_test=of_votes,
        votes=_histogram(-votes.value, PREFERENCES),
        tally=Tally(*counts.sum(axis=1).tolist()),
        by_sign=[(code, Tally(*row)) for code, row in zip(codes.tolist(), counts.T.tolist(), strict=True) if code],
        test=of_ratings if len(study.rated) else of_votes,
    )


def _rank(study: Study, pairs: list[tuple[int, int]], means: list[np.ndarray]) -> list[Rank]:
    if len(study.left):
        return bradley_terry(study.conditions, study.left, study.right, study.votes, by_rater=True)
    # Without votes, each item's mean ratings decide its contests.
    leads = np.array([means[a] - means[b] for a, b in pairs])
    pair, item = np.nonzero(~np.isnan(leads))
    left, right = np.array(pairs)[pair].T
    return bradley_terry(study.conditions, left, right, Scores(item, item, leads[pair, item]), by_rater=False)
