import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from glyphlab.errors import Refusal
from training.engine import loop
from training.engine.classifier import Classifier
from training.engine.recipes import PRESETS, Recipe
from training.engine.samples import TEST, TRAIN, VALIDATION, dump_samples

BRIEF = Recipe(epochs=2, size=32)


def train(samples, recipe=BRIEF, seed=0, progress=lambda done, epoch: None):
    return loop.train(samples, recipe, seed=seed, device="cpu", progress=progress)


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


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_trains_saves_and_loads(samples, preset):
    recipe = Recipe(**json.loads(json.dumps(asdict(PRESETS[preset].recipe))))
    four_glyphs = replace(samples, sides=np.where(np.arange(len(samples.sides)) < 4, TRAIN, TEST))
    classifier = train(four_glyphs, replace(recipe, epochs=1))
    loaded = Classifier.load(classifier.dump())
    probabilities = loaded.probabilities(samples.crops[:2])
    assert loaded.signs == samples.signs
    assert (probabilities.shape, probabilities.dtype) == ((2, 3), np.float32)
    assert np.array_equal(probabilities, classifier.probabilities(samples.crops[:2]))


def test_a_file_that_is_no_model_is_refused(samples):
    for data in (b"", b"not a model at all", dump_samples(samples)):
        with pytest.raises(Refusal, match="not a Glyphlab model"):
            Classifier.load(data)


def test_the_seed_decides_the_result_and_the_test_side_does_not(samples):
    first = train(samples).dump()
    assert train(with_other_labels_on(TEST, samples)).dump() == first
    assert train(samples, seed=1).dump() != first


@pytest.mark.parametrize(("refit", "learns_from_validation"), [(0.0, False), (0.5, True)])
def test_only_a_refit_learns_from_validation(samples, refit, learns_from_validation):
    recipe = replace(BRIEF, refit=refit)
    differs = train(samples, recipe).dump() != train(with_other_labels_on(VALIDATION, samples), recipe).dump()
    assert differs == learns_from_validation


def test_validation_figures_end_where_the_refit_begins(samples):
    epochs = [epoch for _, epoch in reports_of(samples, replace(BRIEF, epochs=4)) if epoch]
    assert [epoch.number for epoch in epochs] == [1, 2, 3, 4]
    assert [epoch.validation_accuracy is None for epoch in epochs] == [False, False, True, True]


def test_progress_also_comes_within_an_epoch(samples, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", 0)
    reports = reports_of(samples, replace(BRIEF, epochs=1, batch_size=24))
    assert [(done, epoch is None) for done, epoch in reports] == [(0.25, True), (0.75, True), (1.0, False)]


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
