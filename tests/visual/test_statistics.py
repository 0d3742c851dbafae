"""The statistics, against textbook values, slow definitions and seeded simulations."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from visual.comparison.findings import analyse
from visual.comparison.paired import Spread, detectable_difference, holm, paired_test
from visual.comparison.raters import krippendorff_alpha
from visual.comparison.study import Answers, Scores, Study
from visual.comparison.wording import verdict

NOTHING = np.array([], int)


def simulated_study(random, *, glyphs=60, raters=20, each=5, lead=(0, 0), by_glyph=0.7, by_rater=0.4, design="paired"):
    """Each model's heatmap of a glyph has a quality of its own, and each rater a liking for each model's style."""
    busyness = 1 / np.arange(1, raters + 1) if design == "lopsided" else np.ones(raters)
    rater = np.argsort(random.exponential(size=(glyphs, raters)) / busyness)[:, :each].ravel()
    glyph = np.repeat(np.arange(glyphs), each)
    columns = []
    for model, advantage in enumerate(lead):
        felt = 4 + advantage + random.normal(0, by_glyph, glyphs)[glyph] + random.normal(0, by_rater, raters)[rater]
        rating = (felt + random.normal(0, 1, len(glyph))).round().clip(1, 7).astype(int)
        columns.append([glyph, rater + raters * model * (design == "separate raters"), rating, 0 * glyph + model])
    *ratings, rated = np.concatenate(columns, axis=1)
    names, unscored = list("ABC"[: len(lead)]), np.full((glyphs, len(lead)), np.nan)
    no_votes = Scores(NOTHING, NOTHING, NOTHING), NOTHING, NOTHING
    return Study(names, [""] * glyphs, range(1, 8), Scores(*ratings), rated, 0 * rated - 1, *no_votes, unscored, 0)


def findings(count, **design):
    random = np.random.default_rng(1)
    return [analyse(simulated_study(random, **design)) for _ in range(count)]


def share_with_a_winner(found):
    return np.mean(["better than" in verdict(each) for each in found])


@pytest.mark.parametrize(
    "design",
    [{}, {"design": "lopsided"}, {"design": "separate raters"}, {"glyphs": 8, "raters": 6}, {"lead": (0, 0, 0)}],
    ids=str,
)
def test_equal_models_rarely_get_a_winner(design):
    # 2,000 studies measure a share of 5 % to within about one point.
    assert share_with_a_winner(findings(2000, **design)) <= 0.06


def test_ks_alone_would_find_differences_that_are_not_there():
    assert np.mean([each.comparisons[0].ks_p < 0.05 for each in findings(200)]) > 0.12


def test_a_planted_difference_is_found_and_measured():
    found = findings(100, lead=(0, 0.9))
    assert np.mean(["found B better than A" in verdict(each) for each in found]) >= 0.9
    tests = [each.comparisons[0].test for each in found]
    truth = np.mean([test.difference for test in tests])
    assert truth == pytest.approx(-0.87, abs=0.06)  # a little is lost at the scale's end
    assert np.mean([test.low < truth < test.high for test in tests]) >= 0.9
    assert np.mean([test.effect_size for test in tests]) == pytest.approx(truth / 1.3, abs=0.05)


def test_the_detectable_difference_is_found_about_four_times_in_five():
    promised = detectable_difference(Spread(*np.sqrt(2) * np.array([0.7, 0.4, 1.04])), 60, 20, 300, pairs=1)
    assert 0.68 <= share_with_a_winner(findings(200, lead=(-promised / 2, promised / 2))) <= 0.9


def test_with_a_rater_for_each_item_it_is_the_paired_t_test():
    first, second = np.random.default_rng(0).integers(1, 8, (2, 30))
    each = np.arange(30)
    ours, theirs = paired_test(Scores(each, each, first), Scores(each, each, second)), stats.ttest_rel(first, second)
    assert (ours.p, ours.low, ours.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))


@given(st.integers(0, 10**6))
def test_swapping_the_conditions_only_turns_the_sign(seed):
    random = np.random.default_rng(seed)
    first, second = (Scores(*random.integers(0, 8, (3, 60))) for _ in range(2))
    forwards, backwards = paired_test(first, second), paired_test(second, first)
    assert (forwards.p, forwards.low) == pytest.approx((backwards.p, -backwards.high))
    assert (forwards.p < 0.05) == (not forwards.low <= 0 <= forwards.high)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 5)), min_size=8, max_size=25))
def test_alpha_follows_its_definition(answers):
    units = [values for unit in range(5) if len(values := [v for u, v in answers if u == unit]) > 1]
    pooled = [value for unit in units for value in unit]

    def distance(c, k):
        return (sum(min(c, k) <= value <= max(c, k) for value in pooled) - (pooled.count(c) + pooled.count(k)) / 2) ** 2

    def disagreement(values):
        return sum(distance(*pair) for pair in permutations(values, 2)) / (len(values) - 1)

    unit, value = np.array(answers).T
    expected = disagreement(pooled) and 1 - sum(map(disagreement, units)) / disagreement(pooled)
    assert krippendorff_alpha(Scores(unit, unit, value)) == (pytest.approx(expected) if len(set(pooled)) > 1 else None)


def voted(strengths, pairs, bias=0.0, count=3000):
    random, answers = np.random.default_rng(0), Answers()
    for _ in range(count):
        left, right = random.permutation(list(pairs[random.integers(len(pairs))])).tolist()
        wins = random.random() < 1 / (1 + np.exp(strengths[right] - strengths[left])) + bias
        answers.vote(random.integers(40), random.integers(30), left, right, 1 if wins else -1)
    return analyse(answers.study())


def test_the_ranking_recovers_planted_strengths():
    strengths = {"a": -1.0, "b": 1.2, "c": 0.2, "d": -0.4}
    found = voted(strengths, ["ab", "bc", "cd", "da", "ac"])
    assert [rank.condition for rank in found.ranking] == list("bcda")
    assert all(rank.low < strengths[rank.condition] < rank.high < rank.low + 0.6 for rank in found.ranking)
    assert found.side_bias.p > 0.05


def test_an_unbeaten_condition_stays_finite_and_strangers_are_not_ranked():
    assert 3 < voted({"a": 99, "b": 0, "c": 0}, ["ab", "bc", "ac"], count=600).ranking[0].strength < 10
    assert voted(dict.fromkeys("abcd", 0), ["ab", "cd"], count=100).ranking == []


def test_a_liking_for_the_left_is_measured_and_makes_no_winner():
    found = voted({"a": 0, "b": 0}, ["ab"], bias=0.15)
    assert found.side_bias.low < 0.3 < found.side_bias.high and found.side_bias.p < 0.001
    assert "no clear preference" in verdict(found)


def test_votes_are_summed_for_each_glyph_with_much_counting_double():
    answers = Answers(signs={1: "x", 2: "x", 3: "y"})
    for rater, (glyph, vote) in enumerate([(1, 2), (1, -1), (2, 2), (2, -1), (2, -1), (3, -1)]):
        answers.vote(glyph, rater, *(("a", "b", vote) if rater % 2 else ("b", "a", -vote)))
    found = analyse(answers.study())
    (only,) = found.comparisons
    assert only.votes == [2, 0, 0, 4, 0]
    assert [(sign, t.wins, t.ties, t.losses) for sign, t in only.by_sign] == [("x", 1, 1, 0), ("y", 0, 0, 1)]
    assert verdict(found).startswith("Too few")
