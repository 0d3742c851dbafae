import time
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import Report, ReportingCommand, progress_bar
from glyphlab.jobs.queueing import send
from glyphlab.jobs.running import run_here
from training.datasets import describe_left_out
from training.engine.handwriting.recipes import TEXT_PRESETS
from training.engine.presets import PRESETS
from training.forms import CROPS
from training.handwriting.describing import describe_problems
from training.management.training_options import new_run, resumed_run
from training.models import Run
from training.splitting import FOLDS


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
        run, job = resumed_run(options) if options["resume"] else new_run(options)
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
