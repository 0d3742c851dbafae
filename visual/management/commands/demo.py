from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from filelock import FileLock

from annotation.sample_codex import add_sample_codex
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.models import Project
from glyphlab.serving import add_address_arguments, free_address, serve
from visual.rehearsal import finished_summary, in_words, rehearsal_project, rehearse

NAME = "Sample codex"
DESCRIPTION = (
    "A whole study on a synthetic Maya-style codex, with simulated participants. Every figure was computed on this "
    "computer. Both campaigns are still open: open a campaign's link to try its task yourself."
)


class Command(ReportingCommand):
    help = "Run the whole loop on the sample codex, and serve it."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--no-serve", action="store_true", help="stop after the loop")

    def run(self, **options: Any) -> None:
        if not options["no_serve"]:
            free_address(options["host"], options["port"])  # better said now than after a minute's work
        with FileLock(settings.HOME / "demo.lock"):
            summary = self.kept_summary() or self.new_summary()
        self.report(options, summary, "The sample codex is synthetic.", *in_words(summary))
        if not options["no_serve"]:
            serve(options["host"], options["port"], announce_on_stderr=options["json"])

    def kept_summary(self) -> dict[str, Any] | None:
        samples = Project.objects.filter(name=NAME, synthetic=True, rehearsal=True)
        return next(filter(None, map(finished_summary, samples)), None)

    def new_summary(self) -> dict[str, Any]:
        with rehearsal_project(NAME, DESCRIPTION, synthetic=True) as project:
            with progress_bar("Drawing the sample codex") as progress:
                add_sample_codex(project, progress)
            return rehearse(project, progress_bar, leave_open=True)
