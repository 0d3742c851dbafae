from django.db import models
from django.urls import reverse

from annotation.geometry import Box
from annotation.models import Outline
from glyphlab.models import Job, Project


class Dataset(models.Model):
    """Frozen samples and their split. Later changes to outlines or signs do not touch it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=100)
    options = models.JSONField()
    signs = models.JSONField()  # in the order of the labels: id, code, and the counts on each side
    left_out = models.JSONField()  # sign, glyphs, reason
    split_rule = models.CharField(max_length=300)
    file = models.CharField(max_length=200)  # the crops, as the engine reads them
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:dataset", args=[self.project.slug, self.pk])

    @property
    def sizes(self) -> dict[str, int]:
        return {side: sum(sign[side] for sign in self.signs) for side in ("train", "validation", "test")}


class Sample(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples")
    index = models.PositiveIntegerField()  # in the dataset's file
    outline = models.ForeignKey(Outline, models.RESTRICT, related_name="+")
    label = models.PositiveIntegerField()
    side = models.PositiveSmallIntegerField()
    # Where on the page the crop was cut. It is not scaled.
    left = models.PositiveIntegerField()
    top = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.width, self.height)


class Run(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.RESTRICT, null=True, related_name="+")
    name = models.CharField(max_length=100)
    recipe = models.JSONField()
    seed = models.PositiveIntegerField()
    epochs = models.JSONField(default=list)
    scores = models.JSONField(default=dict)  # on the test side
    environment = models.JSONField(default=dict)
    file = models.CharField(max_length=200, blank=True)  # the trained model

    def __str__(self) -> str:
        return f"{self.name} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("training:run", args=[self.dataset.project.slug, self.pk])
