"""The settings that a recipe leaves to the set. Free of torch."""

import math
from dataclasses import dataclass

from training.engine.framing import Framing
from training.engine.recipes import Recipe

_SMALL_SET = 4000  # glyphs
# Nets that were made for photographs shrink an image fast. Frozen, they cannot get used to a small one.
_SIZE_FOR_OTHERS, _SIZE_WHEN_FROZEN = 64, 112


@dataclass(frozen=True)
class Plan:
    epochs: int
    size: int
    batch_size: int


def plan_training(recipe: Recipe, glyph_count: int) -> Plan:
    """A small set can afford more passes and finer images, and needs small batches to get enough steps."""
    small = glyph_count <= _SMALL_SET
    if recipe.architecture.family == "residual":
        size = 48 if small else 32
    else:
        size = _SIZE_WHEN_FROZEN if recipe.strategy == "frozen" else _SIZE_FOR_OTHERS
    epochs = max(8, min(40, 1250 / math.sqrt(glyph_count), 105_000 / glyph_count))
    return Plan(
        epochs=recipe.epochs or max(1, round(recipe.effort * epochs)),
        size=recipe.size or max(size, recipe.architecture.smallest),
        batch_size=recipe.batch_size or (32 if small else 64),
    )


def plan_framing(recipe: Recipe, plan: Plan, masked: bool) -> Framing:
    """Masked crops bring their own margin."""
    return Framing(plan.size, 0.0 if masked else recipe.margin, recipe.stretch, recipe.input)
