import time
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from glyphlab.jobs.queueing import send
from glyphlab.jobs.running import run_here
from glyphlab.models import Job, Project
from glyphlab.projects import existing_project
from training.datasets import describe_left_out, next_name, plan_dataset
from training.engine.presets import PRESETS
from training.engine.recipes import Recipe
from training.forms import CROPS, DatasetForm
from training.models import Dataset, Run
from training.recipe_fields import MOST_TOML_BYTES, recipe_from_toml
from training.recipe_forms import recipe_from
from training.runs import check_recipe, create_run, numbered_run, resume_run
from training.splitting import FOLDS


class Command(ReportingCommand):
    help = "Freeze a project's outlines into a dataset, and train a classifier on it."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--project")
        what.add_argument("--resume", metavar="RUN", help="go on with a stopped run, from its last epoch")
        parser.add_argument("--recipe", default="default", help=f"a TOML file, or one of: {', '.join(PRESETS)}")
        parser.add_argument("--seed", type=int, default=0, help="of the training; the split stays the same")
        parser.add_argument("--queue", action="store_true", help="hand the training to a worker, and return")
        parser.add_argument("--dataset", type=int, help="train on this frozen dataset, and ignore the next options")
        parser.add_argument("--signs", type=int, help="only so many of the most frequent signs")
        parser.add_argument("--min-count", type=int, help="leave out signs with fewer glyphs (default: 5)")
        parser.add_argument("--crops", choices=CROPS, help="default: boxes")
        parser.add_argument("--fold", type=int, choices=range(1, FOLDS + 1), help="split five ways, and use this one")

    def run(self, **options: Any) -> None:
        began = time.monotonic()
        run, job = self._plan(options)
        dataset = run.dataset
        if options["queue"]:
            send(job)
            outcome = f"Run {run.pk} is queued for a worker."
        else:
            with progress_bar(run.name) as progress:
                run_here(job, progress)
            run.refresh_from_db()
            outcome = "Run {run}: top-1 {top1:.1%}, top-5 {top5:.1%}, class average {class_average:.1%}".format(
                run=run.pk, **run.scores
            )
            outcome += f", on {dataset.sizes['test']:,} test glyphs."
        report = {
            "run": run.pk,
            **dict.fromkeys(["top1", "top5", "class_average"]),
            **run.scores,
            "seconds": round(time.monotonic() - began, 1),
            "dataset": dataset.pk,
            "signs": len(dataset.signs),
            "glyphs": dataset.sizes,
            "left_out": dataset.left_out,
            "synthetic": dataset.project.synthetic,
        }
        self.report(options, report, f"Split: {dataset.split_rule}", *describe_left_out(dataset), outcome)

    def _plan(self, options: dict[str, Any]) -> tuple[Run, Job]:
        if options["resume"]:
            run = numbered_run(options["resume"])
            return run, resume_run(run)
        project = existing_project(options["project"])
        recipe = check_recipe(_recipe(options["recipe"]), options["seed"])
        return create_run(_dataset(project, options), recipe, options["seed"])


def _recipe(name: str) -> str | Recipe:
    if name in PRESETS or not (name.lower().endswith(".toml") or Path(name).is_file()):
        return name
    with Path(name).open("rb") as file:
        return recipe_from_toml(name, file.read(MOST_TOML_BYTES + 1), partial(recipe_from, any_folder=True))


def _dataset(project: Project, options: dict[str, Any]) -> Dataset:
    if options["dataset"] is not None:
        if not (dataset := project.datasets.filter(pk=options["dataset"]).first()):
            raise Refusal(f"“{project}” has no dataset {options['dataset']}.")
        return dataset
    wishes = {"most_signs": options["signs"], "min_count": options["min_count"], "crops": options["crops"]}
    form = DatasetForm(project, wishes | {"name": next_name(project), "split": "folds" if options["fold"] else "own"})
    require_valid(form)
    with progress_bar("Freezing a dataset") as progress:
        frozen = run_here(plan_dataset(project, form.cleaned_data["name"], form.selection(), reuse=True), progress)
    return project.datasets.get(pk=frozen["datasets"][(options["fold"] or 1) - 1])
