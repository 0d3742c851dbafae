from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.training.engine.test_loop import BRIEF, train, with_other_labels_on
from training.engine.checkpoints import Checkpoint
from training.engine.classifier import Classifier
from training.engine.recall import Recall, glyphs_to_remember
from training.engine.samples import TEST, VALIDATION


def test_a_sign_scores_by_its_three_closest_glyphs_and_an_absent_one_scores_least():
    vectors = torch.tensor([[1.0, 0], [1, 0], [0, 1], [-1, 0], [-1, 0], [0, -1]])
    chosen, places = glyphs_to_remember(np.array([0, 0, 0, 0, 1, 1]), 3)
    blended = Recall.of(vectors[chosen], places, 0.25).blend(torch.ones(1, 3), torch.tensor([[5.0, 0]]))
    assert blended[0].tolist() == pytest.approx([0.75 + 3 * likeness for likeness in (2 / 3, -2 / 3, -1)])


def test_a_large_set_is_remembered_in_part():
    chosen, places = glyphs_to_remember(np.repeat([0, 1], [5000, 4]), 2)
    assert (len(set(chosen)), chosen[199], (places >= 0).sum(axis=1).tolist()) == (204, 4999, [200, 4])


@pytest.mark.parametrize(("refit", "remembered"), [(0.0, 48), (0.5, 60)])
def test_recall_holds_what_was_learnt_and_survives_saving_and_resuming(samples, refit, remembered):
    recipe, kept, test = replace(BRIEF, recall=1.0, refit=refit), [], samples.side(TEST)
    classifier = train(samples, recipe, keep=lambda checkpoint: kept.append(checkpoint.dump()))
    assert len(classifier.recall.directions) == remembered
    probabilities = Classifier.load(classifier.dump()).probabilities(test.crops)
    assert np.array_equal(probabilities, classifier.probabilities(test.crops))
    assert np.array_equal(probabilities.argmax(axis=1), test.labels)
    assert train(samples, recipe, resume=Checkpoint.load(kept[0])).dump() == classifier.dump()
    # It would be sure of wrong labels if it calibrated on glyphs that it remembers.
    assert train(with_other_labels_on(VALIDATION, samples), recipe).temperature > 2 * classifier.temperature
