"""The changed recipe that a source of error calls for."""

from dataclasses import asdict, replace

from glyphlab.errors import Refusal
from glyphlab.models import Job
from training.engine.handwriting.recipes import TextRecipe
from training.handwriting.forms import TextRecipeForm
from training.handwriting.runs import plan_text_run, recipe_from_scratch, require_weights
from training.models import Run
from visual.handwriting.sources import SOURCES

TRY_LINES = "E"  # stands beside the sources, for the run that question E asks for


def _remedy(run: Run, code: str) -> TextRecipe:
    recipe = TextRecipe(**run.recipe)
    if code == TRY_LINES:
        return replace(recipe, loss="ctc", epochs=None)
    if code in SOURCES and not SOURCES[code].trains_on:
        recipe = recipe_from_scratch(run)
    remedy = SOURCES[code].remedy if code in SOURCES else None
    return remedy(recipe) if remedy else recipe


def changes_for(run: Run, code: str) -> list[str]:
    if (remedy := _remedy(run, code)) in (recipe_from_scratch(run), TextRecipe(**run.recipe)):
        return []
    return [
        f"{TextRecipeForm.base_fields[name].label}: {f'{value:.3g}' if isinstance(value, float) else value}"
        for name, value in asdict(remedy).items()
        if value is not None and value != run.recipe[name]
    ]


def launch_remedy(run: Run, code: str) -> tuple[Run, Job]:
    require_weights(run)
    if not changes_for(run, code):
        raise Refusal("No other recipe helps against that.")
    earlier = run if code in SOURCES and SOURCES[code].trains_on else None
    return plan_text_run(run.dataset, _remedy(run, code), run.seed, earlier)
