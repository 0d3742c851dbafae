import io
from dataclasses import replace

import numpy as np
import pytest

from glyphlab.errors import Refusal
from training.engine import loop, stores
from training.engine.checkpoints import Checkpoint
from training.engine.classifier import Classifier
from training.engine.framing import Framing
from training.engine.recipes import Recipe
from training.engine.samples import TEST, TRAIN, VALIDATION, write_samples

BRIEF = Recipe(epochs=2, size=32)


def train(samples, recipe=BRIEF, seed=0, progress=lambda done, epoch: None, **more):
    return loop.train(samples, recipe, seed=seed, device="cpu", progress=progress, **more)


def reports_of(samples, recipe):
    reports = []
    train(samples, recipe, progress=lambda done, epoch: reports.append((done, epoch)))
    return reports


def with_other_labels_on(side, samples):
    return replace(samples, labels=np.where(samples.sides == side, (samples.labels + 1) % 3, samples.labels))


def test_the_default_learns_and_holds_at_other_resolutions(samples):
    classifier = train(samples, Recipe(epochs=8, size=32, batch_size=8))
    test = samples.side(TEST)
    halved = [crop[::2, ::2] for crop in test.crops]
    enlarged = [crop.repeat(4, axis=0).repeat(4, axis=1) for crop in test.crops]
    for crops in (test.crops, halved, enlarged):
        assert np.array_equal(classifier.probabilities(crops).argmax(axis=1), test.labels)


def test_a_file_that_is_no_model_is_refused(samples):
    write_samples(samples, dataset := io.BytesIO())
    for data in (b"", b"not a model at all", dataset.getvalue()):
        with pytest.raises(Refusal, match="not a Glyphlab model"):
            Classifier.load(data)


def test_a_missing_device_is_not_blamed_on_the_file():
    with pytest.raises(RuntimeError, match="device"):
        Classifier.load(Classifier("residual", Framing(32, 0, 0), "ab").dump(), "absent")


def test_the_seed_decides_the_result_and_the_test_side_does_not(samples):
    first = train(samples).dump()
    assert train(with_other_labels_on(TEST, samples)).dump() == first
    assert train(samples, seed=1).dump() != first


@pytest.mark.parametrize(("refit", "learns_from_validation"), [(0.0, False), (0.5, True)])
def test_only_a_refit_learns_from_validation(samples, refit, learns_from_validation):
    recipe = replace(BRIEF, refit=refit)
    one, other = (train(each, recipe) for each in (samples, with_other_labels_on(VALIDATION, samples)))
    assert np.array_equal(*(each.features(samples.crops) for each in (one, other))) != learns_from_validation
    assert one.temperature < other.temperature


def test_validation_figures_end_where_the_refit_begins(samples):
    epochs = [epoch for _, epoch in reports_of(samples, replace(BRIEF, epochs=4)) if epoch]
    assert [epoch.number for epoch in epochs] == [1, 2, 3, 4]
    assert [epoch.validation_accuracy is None for epoch in epochs] == [False, False, True, True]


def test_progress_also_comes_within_an_epoch(samples, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", 0)
    reports = reports_of(samples, replace(BRIEF, epochs=1, batch_size=24))
    assert [(done, epoch is None) for done, epoch in reports if done] == [(0.25, True), (0.75, True), (1.0, False)]


def test_a_rising_validation_loss_stops_early(samples):
    recipe = replace(BRIEF, epochs=50, patience=1, refit=0, schedule="constant")
    done, last = reports_of(with_other_labels_on(VALIDATION, samples), recipe)[-1]
    assert done == 1
    assert last.number < 10


def test_stopping_early_and_refitting_exclude_each_other(samples):
    with pytest.raises(Refusal, match="cannot both"):
        train(samples, replace(BRIEF, patience=1))


def test_one_sign_is_refused(samples):
    with pytest.raises(Refusal, match="at least two signs"):
        train(replace(samples, sides=np.where(samples.labels == 0, TRAIN, TEST)))


def test_a_diverging_loss_is_refused(samples):
    with pytest.raises(Refusal, match="diverged"):
        train(samples, replace(BRIEF, learning_rate=1e30))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"refit": 0, "patience": 9, "optimiser": "sgd", "schedule": "plateau", "muon_rate": 0},
        {"model": "hog", "size": None, "top": "svm"},
    ],
)
def test_a_resumed_training_ends_just_as_an_unbroken_one(samples, monkeypatch, changes):
    monkeypatch.setattr(loop, "_MOST_SHARE_FOR_CHECKPOINTS", float("inf"))
    recipe, saved = replace(BRIEF, epochs=3, **changes), []
    whole = train(samples, recipe, keep=lambda checkpoint: saved.append(checkpoint.dump())).dump()
    assert len(saved) == 3
    for checkpoint in (saved[0], saved[2]):
        assert train(samples, recipe, resume=Checkpoint.load(checkpoint)).dump() == whole


def test_a_set_too_large_for_memory_streams_to_the_same_result(samples, monkeypatch):
    in_memory = train(samples).dump()
    monkeypatch.setattr(stores, "_MOST_BYTES_IN_MEMORY", 1000)
    assert train(samples).dump() == in_memory


@pytest.mark.parametrize(
    "change",
    [
        *({"input": name} for name in ("grey", "binary", "iepalm")),
        *({"sampling": name, "samples_a_sign": 20} for name in ("undersample", "weights", "oversample")),
        *({name: 0.4} for name in ("crop", "flip", "noise", "mixup", "cutmix", "dropout")),
        {"rand_augment": 9},
    ],
    ids=str,
)
def test_each_input_sampling_and_augmentation_changes_what_is_learnt(samples, change):
    uneven, recipe = samples.pick(np.r_[0:12, 12:24:3]), replace(BRIEF, epochs=1)
    plain, changed = (train(uneven, each).features(samples.crops[:1]) for each in (recipe, replace(recipe, **change)))
    assert np.isfinite(changed).all() and not np.array_equal(plain, changed)


def test_a_sign_with_one_glyph_and_no_validation_side_still_trains(samples):
    assert train(samples.pick(np.arange(2))).probabilities(samples.crops[:1]).sum() == pytest.approx(1)


def test_balance_gives_a_rare_sign_more_probability(samples):
    uneven = samples.pick(np.r_[0:3, 3:48:3])
    plain, fair = (train(uneven, replace(BRIEF, balance=b)).probabilities(samples.crops[:3]) for b in (0, 1))
    assert fair[:, 1] / fair[:, 0] == pytest.approx(16 * plain[:, 1] / plain[:, 0], rel=1e-3)
