"""Starting, changing and finding runs on text. Pausing one is cancelling its job: every epoch is kept."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from glyphlab.errors import Refusal
from glyphlab.models import Job, Project
from training.engine.handwriting.recipes import TEXT_PRESETS, TextRecipe, with_epochs
from training.handwriting.forms import ContinueForm
from training.models import Dataset, Run
from training.runs import all_runs, check_seed, give_job, resume_run

_OF_THE_NETWORK = ("network", "channels", "line_height", "cell_width", "cell_height")


def text_runs(project: Project) -> QuerySet[Run]:
    return all_runs(project).filter(dataset__of_text=True)


def same_network(recipe: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(recipe[name] == other[name] for name in _OF_THE_NETWORK)


@transaction.atomic
def plan_text_run(dataset: Dataset, recipe: TextRecipe, seed: int, earlier: Run | None = None) -> tuple[Run, Job]:
    """With `earlier`, a run on the same dataset, it starts from that run's weights."""
    check_seed(seed)
    lines, paragraphs = dataset.options["lines"], dataset.options["paragraphs"]
    if recipe.loss == "ctc" and not (lines["train"] and lines["test"]):
        raise Refusal(f"“{dataset}” has no single lines to train and to test on. Choose paragraphs, with MDCC.")
    if recipe.loss == "mdcc" and not (paragraphs["train"] and paragraphs["test"]):
        raise Refusal(f"“{dataset}” has no paragraphs to train and to test on. Choose lines, with CTC.")
    if earlier and not same_network(earlier.recipe, asdict(recipe)):
        raise Refusal(f"{earlier} can only start a network of the same kind, size, line height and cells.")
    name = next((preset.title for preset in TEXT_PRESETS.values() if preset.recipe == recipe), recipe.title)
    if earlier or recipe.loss == "ctc" or not lines["train"]:
        recipe = replace(recipe, pretraining_epochs=0)
    settled = with_epochs(recipe, sum(sign["train"] for sign in dataset.signs))
    run = dataset.runs.create(name=name[:100], recipe=asdict(settled), seed=seed, earlier=earlier)
    return run, give_job(run)


@transaction.atomic
def continue_run(run: Run, settings: Mapping[str, Any]) -> Job:
    """Go on from a paused run's last epoch, with other settings for the optimiser or the alignment."""
    job, run = resume_run(run), Run.objects.get(pk=run.pk)
    changes = {name: value for name, value in settings.items() if value is not None and value != run.recipe[name]}
    if fixed := changes.keys() - ContinueForm.base_fields.keys():
        raise Refusal(f"“{min(fixed)}” cannot change in the middle of a run. Start a new one.")
    if changes.get("epochs", len(run.epochs)) < (done := len(run.epochs) - run.recipe["pretraining_epochs"]):
        raise Refusal(f"{run} has already had {done} epochs.")
    if changes:
        told = (f"{ContinueForm.base_fields[n].label} from {run.recipe[n]} to {value}" for n, value in changes.items())
        run.notes.append(f"Changed after epoch {len(run.epochs)}: {'; '.join(told)}.")
        run.recipe |= changes
        run.save(update_fields=["recipe", "notes"])
    return job


def require_weights(run: Run) -> None:
    if run.job and run.job.active:
        raise Refusal(f"{run} is still training. Pause it, or wait for its end.")
    if not (run.file or run.checkpoint):
        raise Refusal(f"{run} has not finished an epoch, so there is nothing to look at.")


def recipe_from_scratch(run: Run) -> TextRecipe:
    """A run that started from another's weights left the epochs on lines to that one."""
    return replace(TextRecipe(**run.recipe), pretraining_epochs=run.lineage()[-1].recipe["pretraining_epochs"])
