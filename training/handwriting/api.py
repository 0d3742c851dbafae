"""Datasets and runs of text in the API."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404

from annotation.forms import FilesField
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint, loaders, shape
from glyphlab.files import stored_picture
from glyphlab.jobs.queueing import send
from glyphlab.models import Job
from training import downloads
from training.datasets import next_name
from training.engine.handwriting.recipes import TEXT_PRESETS
from training.forms import launch_fields
from training.handwriting.datasets import plan_text_dataset
from training.handwriting.forms import ContinueForm, FormatForm, TextDatasetForm, text_recipe_from
from training.handwriting.runs import continue_run, plan_text_run, text_runs
from training.handwriting.transcribing import plan_project_transcription
from training.models import Dataset, Run, TextSample
from training.predictions import plan_image_predictions
from training.runs import text_datasets, trained

loaders.update(
    text_dataset=lambda project, named: text_datasets(project),
    text_sample=lambda project, named: named["text_dataset"].text_samples,
    text_run=lambda project, named: text_runs(project),
)
DatasetShape = shape(Dataset, "id name options signs left_out split_rule created_at", "TextDataset")
SampleShape = shape(TextSample, "id name text side paragraph region lines width height line_height")
RunShape = shape(Run, "id name dataset earlier job recipe seed epochs scores notes environment", "TextRun")


@endpoint("GET text-datasets/", gives=DatasetShape, many=True)
def list_text_datasets(call: Call) -> Any:
    return text_datasets(call.project)


@endpoint("POST text-datasets/", TextDatasetForm.base_fields | {"name": forms.CharField(required=False)}, JobShape)
def freeze_text_dataset(call: Call) -> Job:
    """Freeze the transcribed lines and paragraphs
    The job's result holds the ID of the `dataset`."""
    return plan_text_dataset(call.project, **call.form(TextDatasetForm, name=next_name(call.project)).cleaned_data)


@endpoint("GET text-datasets/{text_dataset}/samples/", gives=SampleShape, many=True)
def list_text_samples(call: Call, text_dataset: Dataset) -> Any:
    return text_dataset.text_samples.all()


@endpoint("GET text-datasets/{text_dataset}/samples/{text_sample}.jpg", gives=FILE)
def download_text_sample(call: Call, text_dataset: Dataset, text_sample: TextSample) -> Any:
    return stored_picture(text_sample.image)


@endpoint("GET text-runs/presets/", gives=dict)
def list_text_presets(call: Call) -> Any:
    return {name: asdict(preset) for name, preset in TEXT_PRESETS.items()}


@endpoint("POST text-datasets/{text_dataset}/runs/", launch_fields(TEXT_PRESETS), RunShape)
def launch_text_run(call: Call, text_dataset: Dataset) -> Run:
    """Train a recogniser
    Poll its `job`, then get the run again for its `scores`. To pause it, cancel the job."""
    sent = call.values()
    run, job = plan_text_run(text_dataset, text_recipe_from(sent["recipe"] | {"preset": sent["preset"]}), sent["seed"])
    send(job)
    return run


@endpoint("GET text-runs/", gives=RunShape, many=True)
def list_text_runs(call: Call) -> Any:
    return text_runs(call.project)


@endpoint("GET text-runs/{text_run}/", gives=RunShape)
def get_text_run(call: Call, text_run: Run) -> Run:
    return text_run


@endpoint("POST text-runs/{text_run}/continue/", ContinueForm, JobShape)
def continue_text_run(call: Call, text_run: Run) -> Job:
    """Continue a paused run
    Settings that are not sent stay as they are."""
    return continue_run(text_run, call.form(ContinueForm, **text_run.recipe).cleaned_data)


@endpoint("GET text-runs/{text_run}/model.safetensors", gives=FILE)
def download_recogniser(call: Call, text_run: Run) -> Any:
    return downloads.model_file(text_run)


@endpoint("GET text-runs/{text_run}/recipe.toml", gives=FILE)
def download_text_recipe(call: Call, text_run: Run) -> Any:
    return downloads.recipe_file(text_run)


@endpoint("POST text-runs/{text_run}/predict/", {"file": FilesField()}, JobShape)
def transcribe_images(call: Call, text_run: Run) -> Job:
    return plan_image_predictions(text_run, call.values()["file"])


@endpoint("POST text-runs/{text_run}/transcriptions/", FormatForm, JobShape)
def transcribe_every_page(call: Call, text_run: Run) -> Job:
    run = get_object_or_404(trained(text_runs(call.project)), pk=text_run.pk)
    return plan_project_transcription(run, call.values()["format"])


@endpoint("GET text-runs/{text_run}/transcriptions/{job}.zip", gives=FILE)
def download_transcriptions(call: Call, text_run: Run, job: Job) -> Any:
    return downloads.transcriptions_file(text_run, job.pk)
