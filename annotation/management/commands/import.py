from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.accounts import administrator
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import run_here
from glyphlab.projects import create_project, find_project
from glyphlab.templatetags.dashboard import counted


class Command(ReportingCommand):
    help = "Import a COCO set or class folders into a project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a zip, a folder, a COCO file beside its images, or an image")
        parser.add_argument("--project", required=True, help="made if it is new")

    def run(self, **options: Any) -> None:
        path, existing = options["path"].absolute(), find_project(options["project"])
        project = existing or create_project(options["project"], administrator())
        job = create_job(
            project, f"Import {path.name}", "annotation.importing.import_path", project=project.pk, path=str(path)
        )
        try:
            with progress_bar("Importing") as progress:
                report = run_here(job, progress)
        except BaseException:
            if not existing and not project.pages.exists():
                project.delete()
            raise
        added = ", ".join(counted(report[f"{noun}s"], noun) for noun in ("page", "sign", "glyph"))
        sentences = [f"Added to {project.slug}, from {report['format']}: {added}.", *report["notes"]]
        if report["already_there"]:
            sentences.append(f"Already there: {counted(report['already_there'], 'glyph')}.")
        sentences += [f"Problem: {problem}" for problem in report["problems"]]
        self.report(options, {"project": project.slug, **report}, *sentences)
