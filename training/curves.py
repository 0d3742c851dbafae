"""A run's learning curves."""

from glyphlab.charts import line_chart
from training.models import Run

_LABELS = {"cer": "Character error rate", "wer": "Word error rate"}


def curve(run: Run, measure: str) -> str:
    series = {side: [epoch[f"{side}_{measure}"] for epoch in run.epochs] for side in ("train", "validation")}
    numbers, label = [epoch["number"] for epoch in run.epochs], _LABELS.get(measure, measure.capitalize())
    return line_chart(numbers, series, x_label="Epoch", y_label=label)
