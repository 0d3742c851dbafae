"""Bar and line charts as plain SVG, which needs no script and can be saved as a figure."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

Series = Mapping[str, Sequence[float | None]]

COLOURS = ["#1b6a78", "#d1772b", "#6b4c9a", "#5a8f29", "#a3312a", "#666666"]
LEFT, TOP, PLOT_HEIGHT = 52, 30, 170


def bar_chart(categories: Sequence[Any], series: Series, *, x_label: str, y_label: str, width: int = 460) -> SafeString:
    frame = _Frame(categories, series, width)
    thickness = frame.slot * 0.8 / max(len(series), 1)
    bars = [
        {
            "x": frame.x(column) - frame.slot * 0.4 + index * thickness,
            "y": frame.y(value),
            "width": thickness,
            "height": frame.y(0) - frame.y(value),
            "colour": COLOURS[index % len(COLOURS)],
            "title": f"{categories[column]}, {name}: {value:,.6g}",
        }
        for index, (name, values) in enumerate(series.items())
        for column, value in enumerate(values)
        if value
    ]
    return frame.render(x_label, y_label, bars=bars)


def line_chart(steps: Sequence[Any], series: Series, *, x_label: str, y_label: str, width: int = 460) -> SafeString:
    frame = _Frame(steps, series, width)
    lines = [
        {
            "points": [(frame.x(step), frame.y(value)) for step, value in enumerate(values) if value is not None],
            "colour": COLOURS[index % len(COLOURS)],
        }
        for index, values in enumerate(series.values())
    ]
    return frame.render(x_label, y_label, lines=lines)


class _Frame:
    """Axes from zero, with round ticks and as many category labels as fit."""

    def __init__(self, categories: Sequence[Any], series: Series, width: int) -> None:
        self.labels = [str(category)[:16] for category in categories]
        self.names, self.width = list(series), width
        self.slot = (width - LEFT - 8) / max(len(categories), 1)
        values = [value for values in series.values() for value in values if value]
        highest = max(values, default=1)
        power = 10 ** math.floor(math.log10(highest / 5))
        self.step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest)
        if all(isinstance(value, int) for value in values):
            self.step = max(self.step, 1)
        self.ticks = math.ceil(highest / self.step - 1e-9)

    def x(self, column: int) -> float:
        return LEFT + (column + 0.5) * self.slot

    def y(self, value: float) -> float:
        return TOP + PLOT_HEIGHT * (1 - value / (self.step * self.ticks))

    def legend(self) -> tuple[list[dict[str, Any]], int]:
        """Its keys, and the room that their further rows need above the chart."""
        keys: list[dict[str, Any]] = []
        x, y = LEFT, 0
        for index, name in enumerate(self.names if len(self.names) > 1 else []):
            name = name if len(name) <= 60 else f"{name[:39]}…{name[-20:]}"  # runs' names differ at the end
            width = 28 + round(6.3 * len(name))
            if keys and x + width > self.width:
                x, y = LEFT, y + 15
            keys.append({"x": x, "y": y, "name": name, "colour": COLOURS[index % len(COLOURS)]})
            x += width
        return keys, y

    def render(self, x_label: str, y_label: str, **marks: Any) -> SafeString:
        longest = 6.5 * max(map(len, self.labels), default=1)
        slanted = longest > self.slot and not all(label.isdigit() for label in self.labels)
        every = math.ceil((13 if slanted else longest + 6) / self.slot) if longest > self.slot else 1
        legend, above = self.legend()
        context = {
            "width": self.width,
            "height": TOP + PLOT_HEIGHT + 42 + (round(longest * 0.7) if slanted else 0),
            "left": LEFT,
            "bottom": TOP + PLOT_HEIGHT,
            "y_ticks": [(self.y(i * self.step), f"{i * self.step:,.8g}") for i in range(self.ticks + 1)],
            "x_ticks": [(self.x(column), label) for column, label in enumerate(self.labels)][::every],
            "slanted": slanted,
            "legend": legend,
            "above": above,
            "x_label": x_label,
            "y_label": y_label,
        }
        return render_to_string("glyphlab/chart.svg", context | marks)
