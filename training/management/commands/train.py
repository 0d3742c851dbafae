import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from django.core.management import CommandParser

from annotation.outlines import current_outlines
from glyphlab.command import Report, ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from glyphlab.jobs.queueing import send
from glyphlab.jobs.running import run_here
from glyphlab.models import Job, Project
from glyphlab.projects import existing_project
from training.datasets import describe_left_out, next_name, plan_dataset
from training.engine.handwriting.recipes import TEXT_PRESETS
from training.engine.presets import PRESETS
from training.forms import CROPS, DatasetForm
from training.handwriting.datasets import PARAGRAPH_LINES, plan_text_dataset
from training.handwriting.describing import describe_problems
from training.handwriting.forms import TextDatasetForm, text_recipe_from
from training.handwriting.runs import continue_run, plan_text_run
from training.handwriting.selecting import transcribed_regions
from training.models import Dataset, Run
from training.recipe_fields import MOST_TOML_BYTES, recipe_from_toml
from training.recipe_forms import recipe_from
from training.runs import check_recipe, check_seed, create_run, numbered_run, resume_run
from training.splitting import FOLDS

R = TypeVar("R")
Options = dict[str, Any]
_FOR_GLYPHS = ("signs", "min_count", "crops", "fold")


class Command(ReportingCommand):
    help = "Freeze a project's outlines or transcriptions into a dataset, and train a classifier or recogniser on it."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--project")
        what.add_argument("--resume", metavar="RUN", help="go on with a stopped run, from its last epoch")
        presets = f"for glyphs, one of {', '.join(PRESETS)}; for text, one of {', '.join(TEXT_PRESETS)}"
        parser.add_argument("--recipe", default="default", help=f"a TOML file, or {presets}")
        parser.add_argument("--seed", type=int, default=0, help="of the training; the split stays the same")
        parser.add_argument("--queue", action="store_true", help="hand the training to a worker, and return")
        parser.add_argument("--dataset", type=int, help="train on this frozen dataset, and ignore the next options")
        parser.add_argument("--signs", type=int, help="only so many of the most frequent signs")
        parser.add_argument("--min-count", type=int, help="leave out signs with fewer glyphs (default: 5)")
        parser.add_argument("--crops", choices=CROPS, help="default: boxes")
        parser.add_argument("--fold", type=int, choices=range(1, FOLDS + 1), help="split five ways, and use this one")
        parser.add_argument("--text", action="store_true", help="train on text, in a project that has glyphs too")
        parser.add_argument("--paragraph-lines", type=int, help="for text: the lines in each paragraph (default: 3)")
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="for text: change a setting, also on --resume",
        )

    def run(self, **options: Any) -> None:
        began = time.monotonic()
        run, job = _resume(options) if options["resume"] else _plan(options)
        if options["queue"]:
            send(job)
        else:
            with progress_bar(run.name) as progress:
                run_here(job, progress)
            run.refresh_from_db()
        dataset = run.dataset
        own, remarks, outcome = _of_text(run) if dataset.of_text else _of_glyphs(run)
        report = {
            "run": run.pk,
            **dict.fromkeys(["top1", "top5", "class_average"]),
            **own,
            **run.scores,
            "seconds": round(time.monotonic() - began, 1),
            "dataset": dataset.pk,
            "left_out": dataset.left_out,
            "synthetic": dataset.project.synthetic,
        }
        ending = (
            f"Run {run.pk}: {outcome.format(**run.scores)}" if run.scores else f"Run {run.pk} is queued for a worker."
        )
        self.report(options, report, f"Split: {dataset.split_rule}", *remarks, ending)


def _of_glyphs(run: Run) -> tuple[Report, list[str], str]:
    """Its part of the report, remarks, and a sentence to fill with its scores."""
    outcome = "top-1 {top1:.1%}, top-5 {top5:.1%}, class average {class_average:.1%}"
    own = {"signs": len(run.dataset.signs), "glyphs": run.dataset.sizes}
    return own, describe_left_out(run.dataset), f"{outcome}, on {run.dataset.sizes['test']:,} test glyphs."


def _of_text(run: Run) -> tuple[Report, list[str], str]:
    unit, problems = (
        "lines" if run.recipe["loss"] == "ctc" else "paragraphs",
        describe_problems(run.dataset) + run.notes,
    )
    own = {"cer": None, "wer": None, unit: run.dataset.options[unit], "epochs": run.epochs, "problems": problems}
    return own, problems, "CER {cer:.1%}, WER {wer:.1%}, on {tested:,} test " + f"{unit}."


def _resume(options: Options) -> tuple[Run, Job]:
    run = numbered_run(options["resume"])
    if run.dataset.of_text:
        return run, continue_run(run, asdict(text_recipe_from(run.recipe | _changes(options))))
    _refuse_options(options, ["set"], "text")
    return run, resume_run(run)


def _plan(options: Options) -> tuple[Run, Job]:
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
