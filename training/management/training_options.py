"""From the options of `glyphlab train` to a run and its job."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from annotation.outlines import current_outlines
from glyphlab.command import progress_bar
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from glyphlab.jobs.running import run_here
from glyphlab.models import Job, Project
from glyphlab.projects import existing_project
from training.datasets import next_name, plan_dataset
from training.engine.handwriting.recipes import TEXT_PRESETS
from training.engine.presets import PRESETS
from training.forms import DatasetForm
from training.handwriting.datasets import PARAGRAPH_LINES, plan_text_dataset
from training.handwriting.forms import TextDatasetForm, text_recipe_from
from training.handwriting.runs import continue_run, plan_text_run
from training.handwriting.selecting import transcribed_regions
from training.models import Dataset, Run
from training.recipe_fields import MOST_TOML_BYTES, recipe_from_toml
from training.recipe_forms import recipe_from
from training.runs import check_recipe, check_seed, create_run, numbered_run, resume_run

R = TypeVar("R")
Options = dict[str, Any]
_FOR_GLYPHS = ("signs", "min_count", "crops", "fold")


def resumed_run(options: Options) -> tuple[Run, Job]:
    run = numbered_run(options["resume"])
    if run.dataset.of_text:
        return run, continue_run(run, asdict(text_recipe_from(run.recipe | _changes(options))))
    _refuse_options(options, ["set"], "text")
    return run, resume_run(run)


def new_run(options: Options) -> tuple[Run, Job]:
    project, dataset = existing_project(options["project"]), None
    if options["dataset"] is not None and not (dataset := project.datasets.filter(pk=options["dataset"]).first()):
        raise Refusal(f"“{project}” has no dataset {options['dataset']}.")
    if dataset.of_text if dataset else _means_text(project, options):
        _refuse_options(options, _FOR_GLYPHS, "glyphs")
        check_seed(options["seed"])
        changes = _changes(options)
        chosen = _recipe(options["recipe"], TEXT_PRESETS, lambda values: text_recipe_from({**values, **changes}))
        text_recipe = text_recipe_from({"preset": chosen} | changes) if isinstance(chosen, str) else chosen
        return plan_text_run(dataset or _text_dataset(project, options), text_recipe, options["seed"])
    _refuse_options(options, ["set", "paragraph_lines", "text"], "text")
    recipe = check_recipe(_recipe(options["recipe"], PRESETS, partial(recipe_from, any_folder=True)), options["seed"])
    return create_run(dataset or _glyph_dataset(project, options), recipe, options["seed"])


def _means_text(project: Project, options: Options) -> bool:
    if options["text"] or options["recipe"] in TEXT_PRESETS.keys() - PRESETS.keys():
        return True
    return transcribed_regions(project).exists() and not current_outlines(project).exists()


def _refuse_options(options: Options, names: Collection[str], meant_for: str) -> None:
    if given := [name for name in names if options[name]]:
        raise Refusal(f"--{given[0].replace('_', '-')} is only for training on {meant_for}.")


def _changes(options: Options) -> dict[str, str]:
    if odd := [each for each in options["set"] if "=" not in each]:
        raise Refusal(f"--set takes NAME=VALUE, not “{odd[0]}”.")
    return dict(each.split("=", 1) for each in options["set"])


def _recipe(name: str, presets: Collection[str], build: Callable[[Mapping[str, Any]], R]) -> str | R:
    if name in presets or not (name.lower().endswith(".toml") or Path(name).is_file()):
        return name
    with Path(name).open("rb") as file:
        return recipe_from_toml(name, file.read(MOST_TOML_BYTES + 1), build)


def _glyph_dataset(project: Project, options: Options) -> Dataset:
    wishes = {"most_signs": options["signs"], "min_count": options["min_count"], "crops": options["crops"]}
    form = DatasetForm(project, wishes | {"name": next_name(project), "split": "folds" if options["fold"] else "own"})
    require_valid(form)
    with progress_bar("Freezing a dataset") as progress:
        frozen = run_here(plan_dataset(project, form.cleaned_data["name"], form.selection(), reuse=True), progress)
    return project.datasets.get(pk=frozen["datasets"][(options["fold"] or 1) - 1])


def _text_dataset(project: Project, options: Options) -> Dataset:
    lines = PARAGRAPH_LINES if options["paragraph_lines"] is None else options["paragraph_lines"]
    require_valid(form := TextDatasetForm({"name": next_name(project), "paragraph_lines": lines}))
    with progress_bar("Freezing a dataset") as progress:
        frozen = run_here(plan_text_dataset(project, **form.cleaned_data, reuse=True), progress)
    return project.datasets.get(pk=frozen["dataset"])
