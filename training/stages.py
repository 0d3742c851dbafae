"""The dataset and training stages of a project's loop."""

from django.urls import reverse

from annotation.outlines import current_outlines
from annotation.text_lines import is_about_glyphs
from glyphlab.models import Job, Project
from glyphlab.stages import Stage, Standing, register_stage
from glyphlab.templatetags.dashboard import counted, percent
from training.handwriting.runs import text_runs
from training.handwriting.selecting import transcribed_regions
from training.runs import glyph_datasets, runs_of, text_datasets, trained


def register() -> None:
    register_stage(Stage(40, "Freeze a dataset", _dataset, {"Datasets": "training:datasets"}))
    register_stage(Stage(50, "Train classifiers", _training, {"Runs": "training:runs"}, is_about_glyphs))
    register_stage(Stage(55, "Train a recogniser", _recognising, {}, lambda each: transcribed_regions(each).exists()))


def _dataset(project: Project) -> Standing:
    if dataset := project.datasets.order_by("pk").last():
        unit, kind = ("character", "kind") if dataset.of_text else ("glyph", "sign")
        summary = (
            f"“{dataset}” has {counted(sum(dataset.sizes.values()), unit)} of {counted(len(dataset.signs), kind)}."
        )
        return Standing("done", summary, "See the dataset", dataset.get_absolute_url())
    purpose = "A dataset fixes which glyphs train a classifier and which test it."
    if not is_about_glyphs(project):
        purpose = "A dataset fixes which lines train a recogniser and which test it."
    if current_outlines(project).exists() or transcribed_regions(project).exists():
        return Standing("ready", purpose, "Freeze a dataset", reverse("training:datasets", args=[project.slug]))
    return Standing("waiting", purpose)


def _training(project: Project) -> Standing:
    purpose, url = (
        "Train two different models, so that raters can compare them.",
        reverse("training:runs", args=[project.slug]),
    )
    if not (dataset := glyph_datasets(project).order_by("pk").last()):
        return Standing("waiting", purpose)
    if active := runs_of(project).filter(job__state__in=Job.ACTIVE).count():
        return Standing("under way", f"{counted(active, 'run')} training or waiting to.", "Watch", url)
    accuracies = [
        scores["top1"] for scores in trained(runs_of(project)).values_list("scores", flat=True) if "top1" in scores
    ]
    if not accuracies:
        return Standing("ready", purpose, "Train", dataset.get_absolute_url())
    summary = (
        f"{counted(len(accuracies), 'run')}. The best names {percent(max(accuracies), 1)} of its test glyphs rightly."
    )
    return Standing("done", summary, "See the runs", url)


def _recognising(project: Project) -> Standing:
    purpose = "A recogniser learns from your transcriptions to read lines or whole paragraphs."
    if not (dataset := text_datasets(project).order_by("pk").last()):
        return Standing("waiting", purpose)
    if not (run := text_runs(project).defer("epochs").first()):
        return Standing("ready", purpose, "Train", dataset.get_absolute_url())
    if not run.file:
        return Standing("under way", f"{run} is not finished.", "See the run", run.get_absolute_url())
    summary = f"{run} gets {percent(run.scores['cer'], 1)} of the test characters wrong."
    return Standing("done", summary, "See the run", run.get_absolute_url())
