import re
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotation.importing import Wishes
from annotation.importing.jobs import plan_import
from annotation.templatetags.material import amounts
from glyphlab.accounts import administrator
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.jobs.running import run_here
from glyphlab.projects import create_project, find_project
from glyphlab.templatetags.dashboard import counted


class Command(ReportingCommand):
    help = "Import scans, another tool's annotations or a IIIF manifest into a project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", help="a zip, folder, image, PDF or annotation file, or a manifest's address")
        parser.add_argument("--project", required=True, help="made if it is new")
        parser.add_argument("--check", action="store_true", help="say what would be added, and write nothing")
        parser.add_argument("--catalog", default="", help="the catalog that takes the signs, made if it is new")
        parser.add_argument("--canvases", default="", help="those of a manifest to fetch, as in 1-4,9")
        parser.add_argument("--as-pages", action="store_true", help="folders' names are not signs")
        for fact in ("shelfmark", "rights", "credit"):
            parser.add_argument(f"--{fact}", default="", help="for pages that state none")

    def run(self, **options: Any) -> None:
        place, existing = options["path"], find_project(options["project"])
        origin = {"address": place} if re.match(r"\w{2,}://", place) else {"path": str(Path(place).absolute())}
        named = {key: options[key] for key in ("check", "catalog", "canvases", "shelfmark", "rights", "credit")}
        wishes = Wishes(**named, folders_are_signs=not options["as_pages"])
        project = existing or create_project(options["project"], administrator())
        job = plan_import(project, origin.get("address") or Path(origin["path"]).name, wishes, **origin)
        try:
            with progress_bar("Checking" if wishes.check else "Importing") as progress:
                report = run_here(job, progress)
        finally:
            if not existing and not project.pages.exists():
                project.delete()
            elif wishes.check:
                job.delete()
        verb = "Would add" if wishes.check else "Added"
        sentences = [f"{verb} to {project.slug}, from {report['format']}: {amounts(report)}.", *report["notes"]]
        sentences += [f"Canvas {number}: {label}" for number, label in report.get("canvases", [])]
        if report.get("already_there"):
            sentences.append(f"Already there: {counted(report['already_there'], 'glyph')}.")
        sentences += [f"Problem: {problem}" for problem in report["problems"]]
        self.report(options, {"project": project.slug, **report}, *sentences)
