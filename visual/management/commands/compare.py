from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand
from glyphlab.templatetags.dashboard import p_value
from visual.comparison.findings import Comparison
from visual.comparison.study import SCALE
from visual.report.document import HTML
from visual.report.reading import LAYOUTS, table_report


class Command(ReportingCommand):
    help = "Make the rating report for a table collected anywhere."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ratings", type=Path, help=f"a CSV or spreadsheet with the columns {LAYOUTS}")
        parser.add_argument("--out", type=Path, help="a folder for the report as HTML, its tables and its figures")
        parser.add_argument(
            "--scale",
            type=int,
            nargs=2,
            default=(SCALE[0], SCALE[-1]),
            metavar=("LOWEST", "HIGHEST"),
            help="the ratings' range (default: 1 7)",
        )

    def run(self, **options: Any) -> None:
        (lowest, highest), out = options["scale"], options["out"]
        report = table_report(options["ratings"], range(lowest, highest + 1))
        if out:
            contents = {name: report.file(name) for name in report.file_names()}
            out.mkdir(parents=True, exist_ok=True)
            for name, content in contents.items():
                (out / name).write_bytes(content)
        found = report.findings
        self.report(
            options,
            report.summary(),
            report.verdict,
            "",
            *(f"{each.name}: mean {each.mean:.2f}, {each.positive:.0%} positive" for each in found.conditions),
            *map(_in_a_line, found.comparisons),
            *(f"{n}. {rank.condition}: strength {rank.strength:+.2f}" for n, rank in enumerate(found.ranking, start=1)),
            "",
            f"The full report is {out / HTML}." if out else "Add --out FOLDER for the full report, with figures.",
        )


def _in_a_line(each: Comparison) -> str:
    parts = ["too few for the paired test"]
    if test := each.test:
        parts = [f"{test.difference:+.2f} ({test.low:+.2f} to {test.high:+.2f}), corrected {p_value(each.holm_p)}"]
    if each.ks_statistic is not None:
        parts.append(f"KS {each.ks_statistic:.5f}, {p_value(each.ks_p)}")
    return f"{each.a} against {each.b}: {'; '.join(parts)}"
