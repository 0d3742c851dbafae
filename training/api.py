"""Datasets, runs, grids and predictions in the API."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.forms import FilesField
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint, loaders, shape
from glyphlab.downloads import csv_stream
from glyphlab.errors import Refusal
from glyphlab.jobs import queueing
from glyphlab.models import Job
from training import downloads, findings, predictions, previews
from training.datasets import next_name, plan_dataset
from training.engine.presets import PRESETS
from training.exporting import prediction_table
from training.forms import DatasetForm, GridForm, launch_fields
from training.grids import cancel_grid, plan_grid
from training.handwriting import api as text  # noqa: F401 - declares its endpoints
from training.models import Dataset, Grid, Prediction, Run, Sample
from training.recipe_forms import recipe_from
from training.runs import glyph_datasets, plan_run, resume_run, runs_of, trained

loaders.update(
    dataset=lambda project, named: glyph_datasets(project),
    run=lambda project, named: runs_of(project),
    grid=lambda project, named: Grid.objects.filter(dataset__project=project),
    prediction=lambda project, named: named["run"].predictions,
)
DatasetShape = shape(Dataset, "id name options signs left_out split_rule fold created_at")
RunShape = shape(Run, "id name dataset grid job recipe seed epochs scores environment")
GridShape = shape(Grid, "id dataset job axes runs")
PredictionShape = shape(
    Prediction, "id outline label confidence guesses", glyph=serializers.IntegerField(source="outline.glyph_id")
)
RUN = launch_fields(PRESETS) | {"name": forms.CharField(required=False, max_length=100)}


def _trained(call: Call, run: Run | int) -> Run:
    return get_object_or_404(trained(runs_of(call.project)), pk=getattr(run, "pk", run))


@endpoint("GET datasets/", gives=DatasetShape, many=True)
def list_datasets(call: Call) -> Any:
    return glyph_datasets(call.project)


@endpoint("POST datasets/", DatasetForm.base_fields | {"name": forms.CharField(required=False)}, JobShape)
def freeze_dataset(call: Call) -> Job:
    """Freeze a dataset
    The job's result holds the ID of the `dataset`."""
    form = call.form(partial(DatasetForm, call.project), name=next_name(call.project))
    return plan_dataset(call.project, form.cleaned_data["name"], form.selection())


@endpoint("GET datasets/{dataset}/", gives=DatasetShape)
def get_dataset(call: Call, dataset: Dataset) -> Dataset:
    return dataset


@endpoint(
    "GET datasets/{dataset}/samples/",
    gives=shape(Sample, "id index outline label side left top width height"),
    many=True,
)
def list_samples(call: Call, dataset: Dataset) -> Any:
    return dataset.samples.all()


@endpoint("GET datasets/{dataset}/samples/{index}.jpg", gives=FILE, filters="preset input")
def download_sample(call: Call, dataset: Dataset, index: int) -> Any:
    """A sample's crop, or the square that a preset's model sees"""
    return previews.sample_picture(dataset, index, call.request.query_params)


@endpoint("GET datasets/enhanced.png", gives=FILE, filters=" ".join(previews.PreviewForm.base_fields))
def download_enhanced_image(call: Call) -> Any:
    """A part of a page, with more contrast or in black and white"""
    return previews.enhanced_picture(call.project, call.request.query_params)


@endpoint("GET runs/presets/", gives=dict)
def list_presets(call: Call) -> Any:
    return {name: asdict(preset) for name, preset in PRESETS.items()}


@endpoint("POST datasets/{dataset}/runs/", RUN, RunShape)
def launch_run(call: Call, dataset: Dataset) -> Run:
    """Launch a run
    Poll its `job`, then get the run again for its `scores`."""
    sent = call.values()
    recipe = recipe_from(sent["recipe"] | {"preset": sent["preset"]}) if sent["recipe"] else sent["preset"]
    run, job = plan_run(dataset, recipe, sent["seed"], sent["name"])
    queueing.send(job)
    return run


@endpoint("GET runs/", gives=RunShape, many=True)
def list_runs(call: Call) -> Any:
    return runs_of(call.project)


@endpoint("GET runs/{run}/", gives=RunShape)
def get_run(call: Call, run: Run) -> Run:
    return run


@endpoint("POST runs/{run}/resume/", gives=JobShape)
def resume(call: Call, run: Run) -> Job:
    return resume_run(run)


@endpoint("GET runs/{run}/model.safetensors", gives=FILE)
def download_model(call: Call, run: Run) -> Any:
    return downloads.model_file(run)


@endpoint("GET runs/{run}/recipe.toml", gives=FILE)
def download_recipe(call: Call, run: Run) -> Any:
    return downloads.recipe_file(run)


@endpoint("GET runs/{run}/findings/", gives=dict)
def get_findings(call: Call, run: Run) -> Any:
    """Scores by sign, and `mistakes` by label"""
    counts = findings.confusions(_trained(call, run))
    return {"signs": findings.by_sign(run, counts), "mistakes": findings.mistakes(counts)}


@endpoint("GET runs/{run}/compare/{second}/", gives=dict)
def compare_runs(call: Call, run: Run, second: int) -> Any:
    if not (comparison := findings.compare(_trained(call, run), _trained(call, second))):
        raise Refusal("The two runs have no test glyph in common.")
    return asdict(comparison)


@endpoint("POST runs/{run}/predict/", {"file": FilesField()}, JobShape)
def predict_images(call: Call, run: Run) -> Job:
    return predictions.plan_image_predictions(run, call.values()["file"])


@endpoint("POST runs/{run}/predictions/", gives=JobShape)
def predict_every_glyph(call: Call, run: Run) -> Job:
    return predictions.plan_project_predictions(run)


@endpoint("GET runs/{run}/predictions/", gives=PredictionShape, many=True)
def list_predictions(call: Call, run: Run) -> Any:
    return run.predictions.select_related("outline")


@endpoint("GET runs/{run}/predictions.csv", gives=FILE)
def download_predictions(call: Call, run: Run) -> Any:
    return csv_stream(*prediction_table(_trained(call, run)))


@endpoint("GET runs/{run}/doubts/", gives=PredictionShape, many=True)
def list_doubted_labels(call: Call, run: Run) -> Any:
    return predictions.doubted_labels(run).select_related("outline")


@endpoint("POST runs/{run}/predictions/{prediction}/accept/")
def accept_prediction(call: Call, run: Run, prediction: Prediction) -> None:
    predictions.accept_prediction(prediction, call.user)


@endpoint("POST datasets/{dataset}/grids/", GridForm, GridShape)
def launch_grid(call: Call, dataset: Dataset) -> Grid:
    grid, job = plan_grid(dataset, call.form(GridForm).axes())
    queueing.send(job)
    return grid


@endpoint("GET grids/", gives=GridShape, many=True)
def list_grids(call: Call) -> Any:
    return Grid.objects.filter(dataset__project=call.project).prefetch_related("runs")


@endpoint("GET grids/{grid}/table.csv", gives=FILE)
def download_grid_table(call: Call, grid: Grid) -> Any:
    return downloads.grid_file(grid)


@endpoint("POST grids/{grid}/cancel/")
def cancel_runs_of_grid(call: Call, grid: Grid) -> None:
    """Cancel a grid's unfinished runs"""
    cancel_grid(grid)
