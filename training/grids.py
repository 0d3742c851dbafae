"""Many runs from one form, and the table that they fill."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from statistics import mean, stdev
from typing import Any

from django.db import transaction

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import cancel, create_job, send
from glyphlab.models import Job
from glyphlab.progress import Progress, part
from training.datasets import frozen
from training.durations import Forecast
from training.engine.architectures import ARCHITECTURES
from training.engine.presets import SETTINGS, compose
from training.engine.recipes import INPUTS, SAMPLINGS, STRATEGIES, TOPS, Recipe
from training.models import Dataset, Grid, Run
from training.runs import check_recipe, create_run, earlier_run, starting_point, trained_networks
from training.selecting import Selection
from training.splitting import FOLDS

MOST_RUNS = 1000
MEASURES = {"top1": "Top-1", "top5": "Top-5", "class_average": "Class average", "oversampled_top1": "Oversampled test"}


@dataclass(frozen=True)
class Axes:
    """An empty list leaves that choice to the settings."""

    models: list[str]
    strategies: list[str]
    settings: list[str] = field(default_factory=lambda: ["quick"])
    inputs: list[str] = field(default_factory=list)
    tops: list[str] = field(default_factory=list)
    samplings: list[str] = field(default_factory=list)
    sign_counts: list[int] = field(default_factory=list)
    folds: bool = False
    seeds: int = 1
    earlier: int | None = None  # a run, whose weights stand in for its model's published ones


def recipes_of(dataset: Dataset, axes: Axes) -> dict[Recipe, str]:
    """Each combination that has a meaning, once, with its row's title."""
    earlier = trained_networks(dataset.project).filter(pk=axes.earlier).first() if axes.earlier else None
    chosen = {"input": (axes.inputs, INPUTS), "top": (axes.tops, TOPS), "sampling": (axes.samplings, SAMPLINGS)}
    varied = {name: values for name, (values, _) in chosen.items() if values}
    recipes: dict[Recipe, str] = {}
    for settings, model, strategy, *values in product(axes.settings, axes.models, axes.strategies, *varied.values()):
        changes: dict[str, Any] = dict(zip(varied, values, strict=True))
        recipe = compose(settings, model, strategy, **changes)
        if earlier and model == earlier.recipe["model"] and strategy != "scratch":
            recipe = replace(recipe, weights=f"run:{earlier.pk}", size=earlier.environment["size"])
        if recipe.fault:
            continue
        words = [ARCHITECTURES[model].title, *([STRATEGIES[strategy]] if recipe.architecture.has_network else [])]
        words += [f"from run {recipe.earlier_run}"] if recipe.earlier_run else []
        words += [chosen[name][1][value] for name, value in changes.items()]
        words += [SETTINGS[settings]] if len(axes.settings) > 1 else []
        recipes.setdefault(recipe, ", ".join(words))
    return recipes


def count_runs(dataset: Dataset, axes: Axes) -> int:
    return len(recipes_of(dataset, axes)) * max(len(axes.sign_counts), 1) * (FOLDS if axes.folds else 1) * axes.seeds


def expected_seconds(dataset: Dataset, axes: Axes) -> float:
    """On one worker."""
    signs = sorted(dataset.signs, key=lambda sign: -sign["train"])
    if axes.folds:
        totals = [sign["train"] + sign["validation"] + sign["test"] for sign in signs]
        signs = [{"train": n - 2 * (n // FOLDS), "validation": n // FOLDS, "test": n // FOLDS} for n in totals]
    forecast, cells = Forecast(), product(recipes_of(dataset, axes), axes.sign_counts or [len(signs)])
    once = sum(forecast.seconds(recipe, signs[:count], dataset.masked) for recipe, count in cells)
    return once * (FOLDS if axes.folds else 1) * axes.seeds


def plan_grid(dataset: Dataset, axes: Axes) -> tuple[Grid, Job]:
    """The job freezes the datasets that the grid needs, and then queues its runs."""
    recipes = recipes_of(dataset, axes)
    if axes.earlier and not any(recipe.earlier_run for recipe in recipes):
        earlier = starting_point(dataset.project, axes.earlier)
        raise Refusal(f"To start from {earlier}, tick {earlier.architecture.title} and something other than scratch.")
    if not (runs := count_runs(dataset, axes)):
        raise Refusal("None of these models can be trained in these ways. Without published weights, choose scratch.")
    if runs > MOST_RUNS:
        raise Refusal(f"This grid has {runs:,} runs, and the limit is {MOST_RUNS:,}.")
    if max(axes.sign_counts, default=0) > len(dataset.signs):
        raise Refusal(f"“{dataset}” has only {len(dataset.signs)} signs.")
    if dataset.options["extends"] and (axes.sign_counts or axes.folds):
        raise Refusal(f"“{dataset}” keeps another dataset's test glyphs, so it cannot be split anew.")
    for recipe in {(recipe.published_weights, recipe.earlier_run): recipe for recipe in recipes}.values():
        check_recipe(recipe, 0)
        # Sides that are still to be drawn are checked by the job, before it queues any run.
        if recipe.earlier_run and not (axes.sign_counts or axes.folds):
            earlier_run(dataset, recipe)
    with transaction.atomic():
        grid = dataset.grids.create(axes=asdict(axes))
        grid.job = create_job(dataset.project, f"Prepare {grid}", f"{__name__}.launch", grid=grid.pk)
        grid.save(update_fields=["job"])
    return grid, grid.job


def launch(progress: Progress, grid: int) -> dict[str, Any]:
    row = Grid.objects.get(pk=grid)
    axes, datasets = Axes(**row.axes), []
    counts: list[int | None] = [*axes.sign_counts] or [None]
    for index, count in enumerate(counts):
        datasets += _datasets(
            row.dataset, count, axes.folds, part(progress, index / len(counts), (index + 1) / len(counts))
        )
    with transaction.atomic():
        if not row.runs.exists():  # this job may be a second attempt
            recipes = recipes_of(row.dataset, axes).items()
            for seed, dataset, (recipe, title) in product(range(axes.seeds), datasets, recipes):
                run, job = create_run(dataset, recipe, seed, title)
                row.runs.add(run)
                send(job)
    return {"grid": grid, "url": row.get_absolute_url()}


def _datasets(base: Dataset, sign_count: int | None, folds: bool, progress: Progress) -> list[Dataset]:
    if not sign_count and (base.fold or not folds):
        return base.folds() if folds else [base]
    selection = Selection(**base.options)
    selection = replace(selection, most_signs=sign_count or selection.most_signs)
    selection = replace(selection, split="folds") if folds else selection
    name = base.name.removesuffix(f", fold {base.fold}")[:75] + (f", {sign_count} signs" if sign_count else "")
    datasets = frozen(base.project, name, selection, progress)
    return datasets if folds else [datasets[(base.fold or 1) - 1]]


@dataclass(frozen=True)
class Cell:
    runs: list[Run]

    @property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.scores]

    def summary(self, measure: str) -> tuple[float | None, float | None]:
        """The mean and the sample standard deviation, over the finished folds and seeds."""
        values = [run.scores[measure] for run in self.finished if measure in run.scores]
        return mean(values) if values else None, stdev(values) if len(values) > 1 else None


def grid_table(grid: Grid) -> tuple[list[int], dict[str, list[Cell]]]:
    """The numbers of signs that head the columns, and each row's title with its cells."""
    columns = grid.axes["sign_counts"] or [len(grid.dataset.signs)]
    cells: dict[str, list[Cell]] = defaultdict(lambda: [Cell([]) for _ in columns])
    titles = recipes_of(grid.dataset, Axes(**grid.axes))
    for run in grid.runs.select_related("dataset", "job").defer("epochs").order_by("pk"):
        column = columns.index(run.dataset.options["most_signs"]) if len(columns) > 1 else 0
        cells[titles.get(Recipe(**run.recipe), run.name)][column].runs.append(run)
    return columns, dict(cells)


def cancel_grid(grid: Grid) -> None:
    if grid.job:  # first, or it could go on to queue runs
        cancel(grid.job)
    for job in Job.objects.filter(pk__in=grid.runs.values("job")):
        cancel(job)
