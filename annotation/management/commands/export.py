from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotation.exporting import FORMATS, export_project
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.projects import existing_project
from glyphlab.templatetags.dashboard import counted


class Command(ReportingCommand):
    help = "Export a project's material, judgments or predictions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--format", required=True, choices=FORMATS, type=str.lower)
        parser.add_argument("--out", required=True, type=Path, help="a new or empty folder, a .zip, or a .csv")
        parser.add_argument("--published-at", default="", help="for web-annotations: the folder's future address")

    def run(self, **options: Any) -> None:
        project, out = existing_project(options["project"]), options["out"].absolute()
        with progress_bar("Exporting") as progress:
            report = export_project(project, options["format"], out, progress, published_at=options["published_at"])
        glyphs = f", with {counted(report['glyphs'], 'glyph')}" if report["glyphs"] else ""
        self.report(options, report | {"out": str(out)}, f"Wrote {out}{glyphs}.", *report["notes"])
