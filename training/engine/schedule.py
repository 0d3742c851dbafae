"""How long a training lasts, and how its learning rate moves. Free of torch."""

from training.engine.recipes import Recipe

_WARM_UP = 0.2  # share of the training


def epoch_count(recipe: Recipe, sample_count: int) -> int:
    """The recipe's own length, or else more passes over a small set than over a large one."""
    if recipe.epochs is not None:
        return recipe.epochs
    return min(40, max(12, 40_000 // sample_count))


def learning_rate(recipe: Recipe, done: float) -> float:
    """The rate when the share `done` of the training has passed."""
    if recipe.schedule == "constant":
        return recipe.learning_rate
    return recipe.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
