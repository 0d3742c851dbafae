import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, top_k_accuracy_score

from training.engine.calibration import calibration_error, fit_temperature, softmax
from training.engine.metrics import intervals, mcnemar, score, wilson
from training.engine.optimiser import rate_share
from training.engine.sampling import class_weights, oversample, undersample


def drawn(seed, count=2000):
    """Logits, and labels that really are as likely as they say."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 3, (count, 8))
    return logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_scores_agree_with_scikit_learn():
    logits, labels = drawn(0)
    scores = score(softmax(logits), labels)
    assert scores.top1 == pytest.approx(top_k_accuracy_score(labels, logits, k=1))
    assert scores.top5 == pytest.approx(top_k_accuracy_score(labels, logits, k=5))
    assert scores.class_average == pytest.approx(balanced_accuracy_score(labels, logits.argmax(axis=1)))


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_and_mcnemar_agree_with_scipy(right, wrong):
    test = binomtest(right, right + wrong)
    assert wilson(right, right + wrong) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-6)
    assert mcnemar(right, wrong) == pytest.approx(test.pvalue)


def test_the_class_average_interval_covers_the_truth_on_a_long_tail():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(20), [100, 50, 20, 10] + [2] * 8 + [1] * 8)
    accuracy, covered = np.linspace(0.98, 0.6, 20), 0
    for _ in range(300):
        guesses = np.where(rng.random(len(labels)) < accuracy[labels], labels, (labels + 1) % 20)
        low, high = intervals(np.eye(20)[guesses], labels)["class_average"]
        covered += low <= accuracy.mean() <= high
    assert covered / 300 >= 0.93


@pytest.mark.parametrize("distortion", [0.3, 4])
def test_the_temperature_undoes_a_distortion(distortion):
    logits, labels = drawn(1)
    temperature = fit_temperature(logits * distortion, labels)
    assert temperature == pytest.approx(distortion, rel=0.1)
    after, before = (calibration_error(softmax(logits * distortion / t), labels) for t in (temperature, 1))
    assert after < 0.04 < 0.15 < before


def test_three_right_answers_are_no_proof_of_certainty():
    assert softmax(np.eye(3) / fit_temperature(np.eye(3), np.arange(3))).max() < 0.9


def test_the_plateau_schedule_drops_after_ten_idle_epochs():
    assert [rate_share("plateau", 0, [1.0] * n) for n in (10, 11, 21)] == pytest.approx([1, 0.2, 0.04])


def test_sampling_evens_out_the_signs(samples):
    uneven = samples.pick(np.r_[0:6, 6:24:3])
    assert np.bincount(undersample(uneven, 0).labels).tolist() == [2, 2, 2]
    assert class_weights(uneven.labels, 3) == pytest.approx([0.5, 2, 2])
    even = oversample(uneven, 10, 0)
    pixels = {crop.tobytes() for crop in even.crops}
    assert np.bincount(even.labels).tolist() == [10, 10, 10]
    assert len(pixels) == 30 and pixels >= {crop.tobytes() for crop in uneven.crops}
