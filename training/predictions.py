"""Naming glyphs with a trained run: loose images, or all of a project. Only the jobs import torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from PIL import Image

from annotation.crops import stored_image
from annotation.images import named_image, to_png
from annotation.models import Outline, Sign
from annotation.outlines import current_outlines
from annotation.relabelling import relabel
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, User
from glyphlab.progress import Progress, tracked
from training.cutting import crop_like, pixels_of
from training.engine.metrics import likeliest
from training.handwriting import transcribing
from training.models import Prediction, Run
from training.stored import classifier_of

MOST_IMAGES = 100
MOST_BYTES = 50_000_000
SURE = 0.7  # the confidence from which a disagreement casts doubt on the label
OF_IMAGES, OF_PROJECT = f"{__name__}.predict_images", f"{__name__}.predict_project"
_BATCH = 512
_ABOVE_KEYS = 2**40


def as_prediction(run: Run, probabilities: np.ndarray, outline: int, sample: int | None = None) -> Prediction:
    guesses = likeliest(probabilities)
    return Prediction(
        run_id=run.pk,
        outline_id=outline,
        sample_id=sample,
        label=guesses[0][0],
        confidence=guesses[0][1],
        guesses=guesses,
    )


def decode(name: str, data: bytes) -> np.ndarray:
    return pixels_of(named_image(name, data))


def plan_image_predictions(run: Run, uploads: Sequence[UploadedFile]) -> Job:
    """One bad image refuses them all."""
    _require_model(run)
    if not 0 < len(uploads) <= MOST_IMAGES:
        raise Refusal(f"Give 1 to {MOST_IMAGES} images at a time. For more, import them and name the whole project.")
    if sum(upload.size or 0 for upload in uploads) > MOST_BYTES:
        raise Refusal(f"Together the images may have at most {MOST_BYTES // 10**6} MB.")
    project, images = run.dataset.project, [(str(upload.name), upload.read()) for upload in uploads]
    # A glyph is shrunk to what any classifier looks at. Writing keeps its size.
    pictures = [
        (name, to_png(named_image(name, data) if run.dataset.of_text else Image.fromarray(decode(name, data))))
        for name, data in images
    ]
    stored = [[name, files.store(project.pk, "guessed", ".png", png)] for name, png in pictures]
    verb, function = ("Read", transcribing.OF_IMAGES) if run.dataset.of_text else ("Name", OF_IMAGES)
    return create_job(project, f"{verb} uploaded images with {run}", function, run=run.pk, images=stored)


def predict_images(progress: Progress, run: int, images: list[list[str]]) -> dict[str, Any]:
    row = Run.objects.get(pk=run)
    guesses = classifier_of(row).predict([np.asarray(stored_image(stored)) for _, stored in images])
    return {
        "predictions": [{"image": name, "signs": signs} for (name, _), signs in zip(images, guesses, strict=True)],
        "url": reverse("training:predict", args=[row.dataset.project.slug, run]),
    }


def plan_project_predictions(run: Run) -> Job:
    _require_model(run)
    title = f"Name every glyph with {run}"
    return create_job(run.dataset.project, title, OF_PROJECT, queue=Job.Queue.TRAINING, run=run.pk)


def predict_project(progress: Progress, run: int) -> dict[str, Any]:
    """Every outlined glyph that the run has not named yet."""
    row = Run.objects.select_related("dataset").get(pk=run)
    classifier, outlines = classifier_of(row), current_outlines(row.dataset.project).order_by("glyph__page", "glyph")
    missing = list(outlines.exclude(pk__in=row.predictions.values("outline")).values_list("pk", flat=True))
    for start in tracked(range(0, len(missing), _BATCH), progress, "Naming glyphs"):
        # By their keys alone. With the project named too, SQLite would try every key on each of its glyphs.
        chosen = Outline.objects.filter(pk__in=missing[start : start + _BATCH]).select_related("glyph__page")
        batch = sorted(chosen, key=lambda outline: outline.glyph.page_id)
        crops = [crop_like(row.dataset, outline) for outline in batch]
        pairs = zip(classifier.probabilities(crops), batch, strict=True)
        Prediction.objects.bulk_create((as_prediction(row, p, each.pk) for p, each in pairs), ignore_conflicts=True)
    return {"glyphs": outlines.count(), "url": reverse("training:doubts", args=[row.dataset.project.slug, run])}


def _require_model(run: Run) -> None:
    if not run.file:
        raise Refusal(f"{run} has no trained model yet.")


def doubted_labels(run: Run) -> QuerySet[Prediction]:
    """Glyphs that the run is sure are another sign than they are labelled now, surest first.

    A glyph of a sign that the run never learnt says nothing about its label.
    """
    ids = [sign["id"] for sign in run.dataset.signs]
    sure = run.predictions.filter(confidence__gte=SURE, outline__current=True)
    # Sign and label as one number, so that the database can pass over the many glyphs where they agree.
    # It is always past 32 bits, or PostgreSQL would search the list and not hash it.
    paired = sure.alias(pair=(F("label") + 1) * _ABOVE_KEYS + F("outline__glyph__sign"))
    differing = paired.exclude(pair__in=[(label + 1) * _ABOVE_KEYS + sign for label, sign in enumerate(ids)])
    known = set(ids)
    doubted = [pk for pk, sign in differing.values_list("pk", "outline__glyph__sign") if sign in known]
    return run.predictions.filter(pk__in=doubted).order_by("-confidence", "pk")


@transaction.atomic
def accept_prediction(prediction: Prediction, user: User) -> Sign:
    """Give the glyph the sign that the run takes it for."""
    dataset = prediction.run.dataset
    guessed = dataset.signs[prediction.label]
    if not (sign := Sign.objects.filter(pk=guessed["id"], catalog__project=dataset.project).first()):
        raise Refusal(f"The sign {guessed['code']} no longer exists.")
    relabel(prediction.outline.glyph, sign, user)
    return sign
