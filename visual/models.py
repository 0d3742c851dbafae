import numpy as np
from django.db import models

from training.models import Run, Sample

GRID = 48


class Heatmap(models.Model):
    """Where a run looked, in one test glyph, for that glyph's true sign."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="heatmaps", db_index=False)
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="heatmaps")
    grid = models.BinaryField()  # GRID × GRID bytes, stretched over the sample's crop
    predicted = models.PositiveIntegerField()
    confidence = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "sample"], name="one_heatmap")]

    @property
    def heat(self) -> np.ndarray:
        return np.frombuffer(self.grid, np.uint8).reshape(GRID, GRID).astype(np.float32) / 255
