from django.db import models
from django.urls import reverse

from annotation.geometry import Box
from annotation.models import Outline, TextRegion
from glyphlab.models import Job, Project
from training.engine.architectures import ARCHITECTURES, Architecture


class Dataset(models.Model):
    """Frozen samples and their split. Later changes to outlines or signs do not touch it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=100)
    options = models.JSONField()
    signs = models.JSONField()  # in the order of the labels: id, code, and the counts on each side
    left_out = models.JSONField()  # sign, glyphs, reason
    split_rule = models.CharField(max_length=300)
    file = models.CharField(max_length=200)  # the crops, as the engine reads them
    # Equal for datasets that were frozen from the same outlines and labels with the same options.
    fingerprint = models.CharField(max_length=64)
    # Of lines and paragraphs, not glyphs. Its signs are then characters, and its samples are TextSamples.
    of_text = models.BooleanField(default=False)
    fold = models.PositiveSmallIntegerField(null=True)  # from 1
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(
            "training:text-dataset" if self.of_text else "training:dataset", args=[self.project.slug, self.pk]
        )

    @property
    def sizes(self) -> dict[str, int]:
        return {side: sum(sign[side] for sign in self.signs) for side in ("train", "validation", "test")}

    @property
    def masked(self) -> bool:
        return bool(self.options["crops"] == "masked")

    def folds(self) -> list["Dataset"]:
        """Its five folds in order, or itself alone."""
        if self.fold is None:
            return [self]
        frozen_alike = self.project.datasets.filter(fingerprint=self.fingerprint).order_by("-pk")
        return list({dataset.fold: dataset for dataset in frozen_alike}.values())[::-1]


class Sample(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples")
    index = models.PositiveIntegerField()  # in the dataset's file
    outline = models.ForeignKey(Outline, models.RESTRICT, related_name="+")
    label = models.PositiveIntegerField()
    side = models.PositiveSmallIntegerField()
    # Where on the page the crop lies. A masked crop's padding may reach beyond the page.
    left = models.IntegerField()
    top = models.IntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.width, self.height)


class TextSample(models.Model):
    """A line or a paragraph, with its text as it was when the dataset was frozen."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="text_samples")
    region = models.ForeignKey(TextRegion, models.SET_NULL, null=True, related_name="+")
    lines = models.JSONField()  # their IDs; none for a region that was transcribed as a whole
    paragraph = models.BooleanField()
    side = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=200)
    text = models.TextField()
    image = models.CharField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    line_height = models.FloatField()  # in the image's pixels

    def __str__(self) -> str:
        return self.name

    @property
    def side_name(self) -> str:
        return ("training", "validation", "test")[self.side]


class Grid(models.Model):
    """Runs that were launched together, to fill one table."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="grids")
    job = models.OneToOneField(Job, models.RESTRICT, null=True, related_name="+")  # which freezes and queues
    axes = models.JSONField()

    def __str__(self) -> str:
        return f"Grid {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("training:grid", args=[self.dataset.project.slug, self.pk])


class Run(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    grid = models.ForeignKey(Grid, models.SET_NULL, null=True, related_name="runs")
    earlier = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")  # whose weights it starts from
    job = models.OneToOneField(Job, models.RESTRICT, null=True, related_name="+")
    name = models.CharField(max_length=100)
    recipe = models.JSONField()
    seed = models.PositiveIntegerField()
    epochs = models.JSONField(default=list)
    scores = models.JSONField(default=dict)  # on the test side
    notes = models.JSONField(default=list)  # sentences on samples that it left out, and on settings that changed
    environment = models.JSONField(default=dict)
    file = models.CharField(max_length=200, blank=True)  # the trained model
    checkpoint = models.CharField(max_length=200, blank=True)  # while it is unfinished
    # Seconds taken for each second that `durations` expected of a reference machine.
    pace = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.name} (run {self.pk})"

    def get_absolute_url(self) -> str:
        name = "training:text-run" if self.dataset.of_text else "training:run"
        return reverse(name, args=[self.dataset.project.slug, self.pk])

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.recipe["model"]]

    @property
    def has_network(self) -> bool:
        return not self.dataset.of_text and self.architecture.has_network

    def lineage(self) -> list["Run"]:
        """Itself, and every run that its weights come from. Only their datasets' test sides are sure to be unseen."""
        return [self, *(self.earlier.lineage() if self.earlier else [])]


class Prediction(models.Model):
    """What a run takes a glyph for."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions")
    outline = models.ForeignKey(Outline, models.CASCADE, related_name="+")
    sample = models.ForeignKey(Sample, models.CASCADE, null=True, related_name="+")  # for the run's test glyphs
    label = models.PositiveIntegerField()  # the likeliest sign, as an index into the dataset's signs
    confidence = models.FloatField()
    guesses = models.JSONField()  # the five likeliest, each as [label, probability]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "outline"], name="one_prediction")]
