"""How long a training will take: its arithmetic, at the pace that this installation has shown."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from glyphlab.models import Job, Worker
from training.engine.plan import plan_training
from training.engine.recipes import Recipe
from training.models import Run

Signs = Sequence[dict[str, Any]]  # as a dataset lists them

# The reference machine is two cores with bfloat16.
_SECONDS_A_COST = 0.0042  # for one image of 224 px, forwards, for each unit of an architecture's cost
_SECONDS_A_VECTOR = 0.0002  # for a step of the classifier alone
_SECONDS_TO_START = 4.0
_PASSES = {"scratch": 3.0, "tuned": 3.0, "late-blocks": 2.2, "last-block": 1.4}  # a step, in forward passes
_GPU_PACE = 0.05  # a guess, until a run has shown better
_LIKELY_EPOCHS = 4  # times the patience, before a run stops early


def reference_seconds(recipe: Recipe, signs: Signs, masked: bool, epochs: int | None = None) -> float:
    trained = [sign["train"] * (4 if masked else 1) for sign in signs]
    evened = {"undersample": min(trained) * len(signs), "oversample": recipe.samples_a_sign * len(signs)}
    count = evened.get(recipe.sampling, sum(trained))
    validated = sum(sign["validation"] for sign in signs)
    tested = sum(sign["test"] + recipe.test_samples_a_sign for sign in signs)
    plan, members = plan_training(recipe, count), recipe.architecture.members
    epochs = epochs or min(plan.epochs, _LIKELY_EPOCHS * (recipe.patience or plan.epochs))
    look = _SECONDS_A_COST * recipe.architecture.cost * (plan.size / 224) ** 2 * members
    seconds = _SECONDS_TO_START + look * tested * (3 if recipe.glance_zoom else 1)
    if recipe.recall:
        seconds += look * (count + validated) * (2 if recipe.refit else 1)
    if recipe.learns_from_vectors or recipe.head_epochs:
        passes = epochs if recipe.learns_from_vectors else recipe.head_epochs
        seconds += look * (count + validated) + _SECONDS_A_VECTOR * count * passes
    if not recipe.learns_from_vectors:
        seconds += look * epochs * (_PASSES[recipe.strategy] * (count + validated * recipe.refit) + validated)
    return seconds


class Forecast:
    """Paces come from the latest runs on the same kind of device, of the same model where there are any."""

    def __init__(self) -> None:
        self.gpu = Worker.alive().filter(queue=Job.Queue.TRAINING, gpu=True).exists()
        shown = Run.objects.filter(pace__isnull=False, environment__gpu=self.gpu).order_by("-pk")
        self._paces: list[tuple[str, Any]] = list(shown.values_list("recipe__model", "pace")[:100])

    def seconds(self, recipe: Recipe, signs: Signs, masked: bool) -> float:
        alike = [pace for model, pace in self._paces if model == recipe.model] or [pace for _, pace in self._paces]
        pace = median(alike[:5]) if alike else _GPU_PACE if self.gpu else 1.0
        return max(_SECONDS_TO_START, pace * reference_seconds(recipe, signs, masked))
