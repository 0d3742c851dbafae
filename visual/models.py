import io

import numpy as np
from django.db import models
from django.urls import reverse
from PIL import Image

from training.models import Dataset, Run, Sample, TextSample

TRUE_SIGN, PREDICTED_SIGN = -1, -2


class Heatmap(models.Model):
    """Where a run looked in one test glyph."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="heatmaps", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="heatmaps")
    method = models.CharField(max_length=20)
    target = models.IntegerField()  # the label that is explained, or TRUE_SIGN or PREDICTED_SIGN
    png = models.BinaryField()  # grey, stretched over the sample's crop

    # For the true sign, where the glyph's diagnostic parts are marked: its score, and a centred blob's.
    precision = models.FloatField(null=True)
    recall = models.FloatField(null=True)
    peak_inside = models.BooleanField(null=True)
    blob_precision = models.FloatField(null=True)
    blob_recall = models.FloatField(null=True)
    blob_peak_inside = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "method", "target", "sample"], name="one_heatmap")]

    @property
    def heat(self) -> np.ndarray:
        return np.asarray(Image.open(io.BytesIO(self.png), formats=["PNG"]), np.float32) / 255


class GlyphMap(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="maps")
    name = models.CharField(max_length=300)
    note = models.TextField(blank=True)
    glyphs = models.PositiveIntegerField()
    file = models.CharField(max_length=200)  # the layout, as the browser reads it
    sheets = models.JSONField()  # the files that hold the glyphs' small pictures

    def get_absolute_url(self) -> str:
        return reverse("visual:map", args=[self.dataset.project.slug, self.pk])


class Diagnosis(models.Model):
    """A look at a recogniser as it was after one epoch."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="diagnosis")
    epoch = models.PositiveIntegerField()
    answers = models.JSONField(default=dict)  # the researcher's, to questions A to E

    def get_absolute_url(self) -> str:
        return reverse("visual:diagnosis", args=[self.run.dataset.project.slug, self.run_id])


class Inspection(models.Model):
    """What a recogniser made of one sample."""

    diagnosis = models.ForeignKey(Diagnosis, models.CASCADE, related_name="inspections")
    sample = models.ForeignKey(TextSample, models.CASCADE, related_name="+")
    transcription = models.TextField()
    cer = models.FloatField()
    mended = models.TextField(blank=True)  # the truth, with a word put right that seems to be wrong in it
    facts = models.JSONField(default=dict)  # about the grid and the alignment
    heat = models.JSONField(default=dict)  # each character's heatmaps, for the worst samples
    answers = models.JSONField(default=dict)  # the researcher's, to questions F to I
