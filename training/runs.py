"""Starting, resuming and finding runs. The training itself is in `fitting`, which only workers and commands import."""

from dataclasses import asdict, replace
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.keys import key_of
from glyphlab.models import Job, Project
from training.engine.architectures import ARCHITECTURES
from training.engine.hub import check_weights
from training.engine.presets import PRESETS
from training.engine.recipes import Recipe
from training.engine.samples import TEST
from training.models import Dataset, Run, Sample
from training.own_weights import stored_weights

MAX_SEED = 2**31 - 1
_SURELY_DEAD = timedelta(seconds=10)  # a running job beats every second


def check_recipe(recipe: str | Recipe, seed: int) -> Recipe:
    """The recipe, or the preset of that name, once it is sure that it can start. It may ask the model hub."""
    if isinstance(recipe, str):
        if recipe not in PRESETS:
            raise Refusal(f"There is no recipe “{recipe}”. Choose from: {', '.join(PRESETS)}.")
        recipe = PRESETS[recipe].recipe
    check_seed(seed)
    recipe.check()
    if recipe.published_weights:
        check_weights(recipe.published_weights, recipe.model)
    return recipe


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise Refusal(f"A seed is a whole number from 0 to {MAX_SEED}.")


def plan_run(dataset: Dataset, recipe: str | Recipe, seed: int, name: str = "") -> tuple[Run, Job]:
    return create_run(dataset, check_recipe(recipe, seed), seed, name)


@transaction.atomic
def create_run(dataset: Dataset, recipe: Recipe, seed: int, name: str = "") -> tuple[Run, Job]:
    """For a recipe that has been checked. That is done first, so that no transaction waits for the hub."""
    earlier = None
    if recipe.earlier_run is not None:
        earlier = earlier_run(dataset, recipe)
        recipe = replace(recipe, size=earlier.environment["size"])
    name = name or next((preset.title for preset in PRESETS.values() if preset.recipe == recipe), recipe.title)
    run = dataset.runs.create(name=name[:100], recipe=asdict(recipe), seed=seed, earlier=earlier)
    return run, give_job(run)


def earlier_run(dataset: Dataset, recipe: Recipe) -> Run:
    earlier = starting_point(dataset.project, recipe.earlier_run or 0)
    if earlier.recipe["model"] != recipe.model:
        raise Refusal(f"{earlier} can only start another {earlier.architecture.title}. Choose that as the model.")
    tested = dataset.samples.filter(side=TEST)
    for ancestor in earlier.lineage():
        learnt = Sample.objects.filter(dataset=ancestor.dataset_id).exclude(side=TEST).values("outline__glyph")
        if leaked := tested.filter(outline__glyph__in=learnt).count():
            raise Refusal(
                f"{ancestor} learnt from {leaked:,} of the glyphs that “{dataset}” tests on, so the result would look "
                f"better than it is. Train on “{ancestor.dataset}”, or on a dataset that keeps its test glyphs."
            )
    return earlier


@transaction.atomic
def resume_run(run: Run) -> Job:
    """Go on from the last epoch that a stopped run completed."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.file:
        raise Refusal(f"{run} is finished.")
    last = Job.objects.filter(pk=run.job_id or 0)
    last.filter(state=Job.State.RUNNING, touched_at__lt=timezone.now() - _SURELY_DEAD).update(state=Job.State.CANCELLED)
    if last.get().active:
        raise Refusal(f"{run} is still under way. If its process has just been killed, try again in ten seconds.")
    return give_job(run)


def give_job(run: Run) -> Job:
    fit = "training.handwriting.fitting.fit" if run.dataset.of_text else "training.fitting.fit"
    copied = {"weights": name} if (name := stored_weights(run)) else {}
    run.job = create_job(run.dataset.project, f"Train {run}", fit, queue=Job.Queue.TRAINING, run=run.pk, **copied)
    run.save(update_fields=["job"])
    return run.job


def all_runs(project: Project) -> QuerySet[Run]:
    return Run.objects.filter(dataset__project=project).select_related("job", "dataset").order_by("-pk")


def runs_of(project: Project) -> QuerySet[Run]:
    """Those that name glyphs."""
    return all_runs(project).filter(dataset__of_text=False)


def glyph_datasets(project: Project) -> QuerySet[Dataset]:
    return project.datasets.filter(of_text=False)


def text_datasets(project: Project) -> QuerySet[Dataset]:
    return project.datasets.filter(of_text=True)


def trained(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.exclude(file="")


def trained_networks(project: Project) -> QuerySet[Run]:
    """The runs that can be explained, or start another, newest first. HOG and HOOSC have no network."""
    models = [name for name, each in ARCHITECTURES.items() if each.has_network]
    return trained(runs_of(project)).filter(recipe__model__in=models)


def starting_point(project: Project, number: int) -> Run:
    if not (run := trained_networks(project).filter(pk=number).first()):
        raise Refusal(f"This project has no run {number} with a trained network to start from.")
    return run


def numbered_run(number: str) -> Run:
    """The run that a command names."""
    if not (run := Run.objects.filter(pk=key_of(number)).first()):
        raise Refusal(f"There is no run {number}. `glyphlab train` prints its run's number.")
    return run


def trained_run(number: str) -> Run:
    if not (run := numbered_run(number)).file:
        raise Refusal(f"Run {number} has no trained model: it is {run.job.state if run.job else 'not started'}.")
    return run
