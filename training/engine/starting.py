"""The classifier that a training starts with, and the samples that it learns from."""

from collections.abc import Callable

import numpy as np
import torch

from glyphlab.errors import Refusal
from training.engine.classifier import Classifier
from training.engine.descriptors import learn_vocabulary
from training.engine.hub import fetch_weights
from training.engine.plan import Plan, plan_framing
from training.engine.recipes import Recipe
from training.engine.samples import Samples
from training.engine.sampling import oversample, undersample


def resampled(training: Samples, recipe: Recipe, seed: int) -> Samples:
    if recipe.sampling == "oversample":
        return oversample(training, recipe.samples_a_sign, seed)
    return undersample(training, seed) if recipe.sampling == "undersample" else training


def starting_classifier(
    training: Samples, recipe: Recipe, plan: Plan, earlier: Classifier | None, device: str
) -> Classifier:
    if (recipe.earlier_run is None) != (earlier is None):
        raise Refusal("A recipe whose weights name an earlier run needs that run's classifier, and only such a one.")
    if earlier and (earlier.model, earlier.framing.size) != (recipe.model, plan.size):
        raise Refusal(f"The earlier run can only start another {earlier.model}, at {earlier.framing.size} px.")
    published = recipe.published_weights
    counts = np.bincount(training.labels, minlength=len(training.signs)).clip(1)
    classifier = Classifier(
        recipe.model,
        plan_framing(recipe, plan, training.masked),
        training.signs,
        top=recipe.top,
        statistics=earlier.statistics if earlier else recipe.architecture.statistics if published else None,
        masked=training.masked,
        glance_zoom=0.0 if recipe.learns_from_vectors else recipe.glance_zoom,
        # Logit adjustment (Menon et al., 2021).
        offsets=(-recipe.balance * np.log(counts / counts.mean())).tolist(),
        device=device,
        weights=fetch_weights(published) if published else None,
        dropout=recipe.dropout,
        stochastic_depth=recipe.stochastic_depth,
    )
    if earlier:
        classifier.network.body.load_state_dict(earlier.network.body.state_dict())
        if (earlier.signs, earlier.top) == (classifier.signs, classifier.top):
            classifier.network.top.load_state_dict(earlier.network.top.state_dict())
    return classifier


def give_vocabulary(classifier: Classifier, training: Samples, seed: int, progress: Callable[[], None]) -> None:
    words = learn_vocabulary(training.crops, classifier.framing, seed, progress)
    classifier.network.get_buffer("vocabulary").copy_(torch.from_numpy(words))
