"""How raters behaved: how far they agree with each other and with the marked parts, and whether place swayed them."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from visual.comparison.paired import FEWEST_CLUSTERS, PairedTest, paired_test
from visual.comparison.study import Scores, Study


def krippendorff_alpha(scores: Scores) -> float | None:
    """For ordinal data: 1 is full agreement, 0 is chance. None where no item has two scores, or none differ."""
    scores = scores.where(np.bincount(scores.item)[scores.item] > 1)
    units, unit = np.unique(scores.item, return_inverse=True)
    values, value = np.unique(scores.value, return_inverse=True)
    if len(values) < 2:
        return None
    # The ordinal distance is that between mid-ranks, so both disagreements are variances of those.
    totals = np.bincount(value)
    ranks = (totals.cumsum() - totals / 2)[value]
    sizes = np.bincount(unit)
    within = np.bincount(unit, (ranks - (np.bincount(unit, ranks) / sizes)[unit]) ** 2, len(units))
    return float(1 - (within * sizes / (sizes - 1)).sum() / len(ranks) / ranks.var(ddof=1))


def side_bias(study: Study) -> PairedTest | None:
    """What standing on the left adds to a heatmap's vote, from the same question asked both ways round."""
    votes = study.votes_by_question()
    halved = votes._replace(value=votes.value / 2)  # swapping the sides moves a vote by twice the bias
    return paired_test(halved.where(study.left < study.right), halved.where(study.left > study.right))


def order_bias(study: Study) -> PairedTest | None:
    """What being shown first adds to a heatmap's rating."""
    ratings = study.ratings_by_heatmap()
    return paired_test(ratings.where(study.turn == 0), ratings.where(study.turn == 1))


@dataclass(frozen=True)
class PartAgreement:
    heatmaps: int  # those of glyphs with marked parts
    correlation: float | None  # Spearman's, between a heatmap's mean rating and its score
    votes: int  # those that chose between heatmaps of different scores
    same_choice: float | None  # the share of them that went to the higher score


def part_agreement(study: Study) -> PartAgreement | None:
    scores = study.part_scores.ravel()
    if np.isnan(scores).all():
        return None
    means = study.ratings_by_heatmap().item_means(len(scores))
    both = ~np.isnan(means + scores)
    varied = both.sum() >= FEWEST_CLUSTERS and np.ptp(means[both]) and np.ptp(scores[both])
    lead = study.part_scores[study.votes.item, study.left] - study.part_scores[study.votes.item, study.right]
    accord = np.nan_to_num(lead) * study.votes.value
    decided = int((accord != 0).sum())
    return PartAgreement(
        heatmaps=int((~np.isnan(scores)).sum()),
        correlation=float(spearmanr(means[both], scores[both]).statistic) if varied else None,
        votes=decided,
        same_choice=float((accord > 0).sum() / decided) if decided else None,
    )
