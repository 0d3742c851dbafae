"""A report, and the files that it downloads as."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from glyphlab.tables import write_csv
from visual.comparison import wording
from visual.comparison.findings import Findings
from visual.report.figures import Figure, figures_of
from visual.report.tables import Record, rater_measures, tables_of

MOST_COMMENTED = 100  # items whose comments go into the HTML file
STYLES = ("glyphlab/base.css", "glyphlab/dashboard.css", "visual/report.css")
HTML = "report.html"


class Commented(NamedTuple):
    title: str
    heatmaps: list[tuple[str, str]]  # condition, and its picture as a data URL
    comments: list[tuple[str, str]]  # text, and what it went with


@dataclass(frozen=True)
class Report:
    title: str
    findings: Findings
    item: str = "glyph"  # what an item is called
    design: str = ""  # how the answers were collected, where that is known
    synthetic: bool = False
    commented: Sequence[Commented] = ()

    @property
    def verdict(self) -> str:
        return wording.verdict(self.findings, self.item)

    @property
    def methods(self) -> str:
        return f"{self.design} {wording.statistical_methods(self.findings, self.item)}".strip()

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_of(self.findings, self.item)

    @cached_property
    def tables(self) -> dict[str, list[Record]]:
        """By file name."""
        tables = tables_of(self.findings) | {"raters": [rater_measures(self.findings)]}
        return {f"{name}.csv": records for name, records in tables.items() if records}

    def summary(self) -> Record:
        """All of it as one JSON object."""
        found = self.findings
        counts = {"ratings": found.ratings, "votes": found.votes, "items": found.items, "raters": found.raters}
        provenance = {"simulated": bool(found.simulated_raters), "synthetic": self.synthetic}
        words = {"verdict": self.verdict, "methods": self.methods}
        return words | counts | provenance | tables_of(found) | rater_measures(found)

    def file_names(self) -> list[str]:
        return [HTML, *self.tables, *(f"{figure.name}.svg" for figure in self.figures)]

    def file(self, name: str) -> bytes:
        if name == HTML:
            style = "\n".join(Path(str(finders.find(sheet))).read_text("utf-8") for sheet in STYLES)
            return render_to_string("visual/report/standalone.html", {"report": self, "style": style}).encode()
        if records := self.tables.get(name):
            text, simulated = io.StringIO(), "yes" if self.findings.simulated_raters else "no"
            write_csv(text, [*records[0], "simulated"], ([*record.values(), simulated] for record in records))
            return text.getvalue().encode("utf-8-sig")
        return next(figure.svg for figure in self.figures if f"{figure.name}.svg" == name).encode()
