"""The report's figures. Each is a whole SVG, so the page and the download are the same picture."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.template.loader import render_to_string

from glyphlab.charts import bar_chart
from visual.comparison.findings import Findings

SERIES_A_CHART = 3
MOST_VOTE_CHARTS = 3
VOTE_STEPS = ["A, much", "A, slightly", "the same", "B, slightly", "B, much"]
ROW, PLOT_WIDTH = 24, 300

Interval = tuple[str, float, float | None, float | None]  # label, estimate, low, high


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    svg: str
    wide: bool = False


def figures_of(found: Findings, item: str) -> list[Figure]:
    note = " (simulated raters)" if found.simulated_raters else ""
    return [*_histograms(found, item, note), *_votes(found, note), *_intervals(found, note)]


def _histograms(found: Findings, item: str, note: str) -> Iterator[Figure]:
    for number, start in enumerate(range(0, len(found.conditions), SERIES_A_CHART), start=1):
        shown = found.conditions[start : start + SERIES_A_CHART]
        width = max(460, 60 + sum(28 + round(6.3 * len(each.name[:30])) for each in shown))  # room for the legend
        of = f" of {shown[0].name}" if len(shown) == 1 else ""
        suffix = f"-{number}" if len(found.conditions) > SERIES_A_CHART else ""
        ratings = {each.name: each.histogram for each in shown}
        svg = bar_chart(found.scale, ratings, x_label=f"Rating{of}{note}", y_label="Ratings", width=width)
        yield Figure(f"ratings{suffix}", "Single ratings", svg)
        means = {each.name: each.item_histogram for each in shown}
        svg = bar_chart(found.scale, means, x_label=f"Mean rating{of}{note}", y_label=f"{item.title()}s", width=width)
        yield Figure(f"mean-ratings{suffix}", f"Each {item}'s mean rating, rounded", svg)


def _votes(found: Findings, note: str) -> Iterator[Figure]:
    voted = [each for each in found.comparisons if any(each.votes)]
    for number, each in enumerate(voted if len(voted) <= MOST_VOTE_CHARTS else [], start=1):
        sides = f"A: {each.a}. B: {each.b}{note}"
        width = max(460, round(7 * len(sides)))
        svg = bar_chart(VOTE_STEPS, {"Votes": each.votes}, x_label=sides, y_label="Votes", width=width)
        yield Figure(f"votes-{number}" if len(voted) > 1 else "votes", "Side by side: which is better?", svg)


def _intervals(found: Findings, note: str) -> Iterator[Figure]:
    rows: list[Interval] = [
        (f"{each.a} − {each.b}", test.difference, test.low, test.high)
        for each in found.comparisons
        if (test := each.test)
    ]
    if rows:
        measure = "Difference in rating" if found.ratings else "Mean vote"
        svg = _interval_chart(rows, measure + note)
        yield Figure("differences", f"{measure}, with its 95 % interval", svg, wide=len(rows) > 1)
    if rows := [(rank.condition, rank.strength, rank.low, rank.high) for rank in found.ranking]:
        svg = _interval_chart(rows, f"Strength, in log odds{note}")
        yield Figure("ranking", "Bradley–Terry strength, with its 95 % interval", svg, wide=True)


def _interval_chart(rows: list[Interval], label: str) -> str:
    reach = max(abs(value or 0) for row in rows for value in row[1:])
    half = next((nice for nice in (0.1, 0.2, 0.5, 1, 2, 3, 4, 6, 10, 20, 50, 100) if nice >= reach), reach)
    left = 24 + round(5.8 * max(len(row[0][:100]) for row in rows))

    def x(value: float) -> float:
        return left + PLOT_WIDTH * (value + half) / (2 * half)

    context = {
        "width": left + PLOT_WIDTH + 20,
        "height": ROW * len(rows) + 48,
        "bottom": ROW * len(rows) + 6,
        "left": left,
        "middle": x(0),
        "label": label,
        "ticks": [(x(share * half), f"{share * half:.3g}") for share in (-1, -0.5, 0, 0.5, 1)],
        "rows": [
            (name[:100], ROW * index + 16, *(x(estimate if end is None else end) for end in (estimate, low, high)))
            for index, (name, estimate, low, high) in enumerate(rows)
        ],
    }
    return render_to_string("visual/report/intervals.svg", context)
