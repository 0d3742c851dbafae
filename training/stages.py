"""The dataset and training stages of a project's loop."""

from django.urls import reverse

from annotation.outlines import current_outlines
from glyphlab.models import Job, Project
from glyphlab.stages import Stage, Standing, register_stage
from glyphlab.templatetags.dashboard import counted, percent
from training.runs import runs_of, trained


def register() -> None:
    register_stage(Stage(40, "Freeze a dataset", _dataset, {"Datasets": "training:datasets"}))
    register_stage(Stage(50, "Train classifiers", _training, {"Runs": "training:runs"}))


def _dataset(project: Project) -> Standing:
    if dataset := project.datasets.order_by("pk").last():
        summary = f"“{dataset}” has {counted(sum(dataset.sizes.values()), 'glyph')} of {len(dataset.signs)} signs."
        return Standing("done", summary, "See the dataset", dataset.get_absolute_url())
    purpose = "A dataset fixes which glyphs train a classifier and which test it."
    if current_outlines(project).exists():
        return Standing("ready", purpose, "Freeze a dataset", reverse("training:datasets", args=[project.slug]))
    return Standing("waiting", purpose)


def _training(project: Project) -> Standing:
    purpose, url = (
        "Train two different models, so that raters can compare them.",
        reverse("training:runs", args=[project.slug]),
    )
    if not (dataset := project.datasets.order_by("pk").last()):
        return Standing("waiting", purpose)
    if active := runs_of(project).filter(job__state__in=[Job.State.QUEUED, Job.State.RUNNING]).count():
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
