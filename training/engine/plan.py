"""The settings that a recipe leaves to the set's size. Free of torch."""

import math
from dataclasses import dataclass

from training.engine.recipes import Recipe

_SMALL_SET = 4000  # glyphs


@dataclass(frozen=True)
class Plan:
    epochs: int
    size: int
    batch_size: int


def plan_training(recipe: Recipe, glyph_count: int) -> Plan:
    """A small set can afford more passes and finer images, and needs small batches to get enough steps."""
    small = glyph_count <= _SMALL_SET
    return Plan(
        epochs=recipe.epochs or min(40, max(10, round(1250 / math.sqrt(glyph_count)))),
        size=recipe.size or (48 if small else 32),
        batch_size=recipe.batch_size or (32 if small else 64),
    )
