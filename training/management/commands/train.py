import time
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.jobs.queueing import send
from glyphlab.jobs.running import run_here
from glyphlab.projects import existing_project
from training.datasets import Selection, describe_left_out, plan_dataset
from training.engine.recipes import PRESETS
from training.runs import check_recipe, plan_run


class Command(ReportingCommand):
    help = "Freeze a project's outlines into a dataset, and train a classifier on it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--recipe", default="default", help=f"one of: {', '.join(PRESETS)}")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--queue", action="store_true", help="hand the training to a worker, and return")

    def run(self, **options: Any) -> None:
        began, project = time.monotonic(), existing_project(options["project"])
        check_recipe(options["recipe"], options["seed"])
        with progress_bar("Freezing a dataset") as progress:
            frozen = run_here(plan_dataset(project, f"Dataset {project.datasets.count() + 1}", Selection()), progress)
        dataset = project.datasets.get(pk=frozen["dataset"])
        run, job = plan_run(dataset, options["recipe"], options["seed"])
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
            **{name: run.scores.get(name) for name in ("top1", "top5", "class_average")},
            "seconds": round(time.monotonic() - began, 1),
            "signs": len(dataset.signs),
            "glyphs": dataset.sizes,
            "left_out": dataset.left_out,
        }
        self.report(options, report, f"Split: {dataset.split_rule}", *describe_left_out(dataset), outcome)
