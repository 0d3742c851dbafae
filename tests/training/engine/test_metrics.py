import numpy as np
import pytest

from glyphlab.errors import Refusal
from training.engine.metrics import Scores, score


def test_scores_match_a_case_worked_by_hand():
    falling = np.array([0.4, 0.25, 0.15, 0.1, 0.06, 0.04])
    # Sign 0 is right twice in three; sign 4 ranks fifth and sign 5 sixth; signs 1 to 3 never occur.
    probabilities = np.array([falling, falling, falling[::-1], falling, falling])
    scores = score(probabilities, np.array([0, 0, 0, 4, 5]))
    assert (scores.top1, scores.top5, scores.class_average) == pytest.approx((2 / 5, 3 / 5, (2 / 3 + 0 + 0) / 3))


def test_a_tie_does_not_count_for_both_signs():
    assert score(np.full((2, 2), 0.5), np.array([0, 1])) == Scores(top1=0.5, top5=1.0, class_average=0.5)


def test_nothing_to_score_is_refused():
    with pytest.raises(Refusal, match="no glyphs"):
        score(np.empty((0, 3)), np.empty(0, int))
