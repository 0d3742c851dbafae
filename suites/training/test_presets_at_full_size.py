"""Each paper's preset takes a step at its own image size, from published weights where the hub gives them."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.torch import save_file

from glyphlab.errors import Refusal
from tests.training.engine.conftest import samples  # noqa: F401
from tests.training.engine.test_families import fit, published
from training.engine.classifier import Classifier
from training.engine.hub import check_weights
from training.engine.presets import PRESETS
from visual.explain.methods import heatmaps


@pytest.mark.parametrize("preset", [name for name, each in PRESETS.items() if (each.recipe.size or 0) >= 224])
def test_a_preset_steps_saves_and_explains(samples, preset, tmp_path):  # noqa: F811
    recipe = PRESETS[preset].recipe
    recipe = replace(recipe, epochs=1, head_epochs=min(recipe.head_epochs, 1), samples_a_sign=2)
    if recipe.published_weights:
        try:
            check_weights(recipe.published_weights, recipe.model)
        except Refusal as refusal:
            print(f"Starting from random weights. {refusal}")
            save_file(published(recipe.model)[0].state_dict(), tmp_path / "model.safetensors")
            recipe = replace(recipe, weights=str(tmp_path))
    few = samples.pick(np.array([0, 1, 2, 48]))  # three to train on, and one to validate
    classifier = Classifier.load(fit(few, recipe).dump())
    assert classifier.framing.size == recipe.size
    assert classifier.probabilities(few.crops[:1]).sum() == pytest.approx(1)
    if classifier.has_network:
        assert np.isfinite(heatmaps(classifier, few.crops[:1], [0])).all()
