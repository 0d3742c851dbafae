"""Starting and finding runs. The training itself is in `fitting`, which only workers and commands import."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from training.engine.recipes import PRESETS
from training.models import Dataset, Run

MAX_SEED = 2**31 - 1


def check_recipe(preset: str, seed: int) -> None:
    if preset not in PRESETS:
        raise Refusal(f"There is no recipe “{preset}”. Choose from: {', '.join(PRESETS)}.")
    if not 0 <= seed <= MAX_SEED:
        raise Refusal(f"A seed is a whole number from 0 to {MAX_SEED}.")


@transaction.atomic
def plan_run(dataset: Dataset, preset: str, seed: int) -> tuple[Run, Job]:
    check_recipe(preset, seed)
    run = dataset.runs.create(name=PRESETS[preset].title, recipe=asdict(PRESETS[preset].recipe), seed=seed)
    run.job = create_job(dataset.project, f"Train {run}", "training.fitting.fit", queue=Job.Queue.TRAINING, run=run.pk)
    run.save(update_fields=["job"])
    return run, run.job


def runs_of(project: Project) -> QuerySet[Run]:
    return Run.objects.filter(dataset__project=project).select_related("job", "dataset").order_by("-pk")


def trained(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.exclude(file="")


def trained_run(number: str) -> Run:
    """The run that a command names."""
    run = Run.objects.filter(pk=number).first() if number.isdecimal() and len(number) < 18 else None
    if not run:
        raise Refusal(f"There is no run {number}. `glyphlab train` prints its run's number.")
    if not run.file:
        raise Refusal(f"Run {number} has no trained model: it is {run.job.state if run.job else 'not started'}.")
    return run
