from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.template.defaultfilters import filesizeformat

from glyphlab import migrating
from glyphlab.backups.writing import write_backup
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.home import using_home


class Command(ReportingCommand):
    help = "Copy the whole installation into one file. It may be running."
    needs_database = False  # it is not upgraded first: a backup is what one takes before an upgrade
    audited = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as glyphlab-2026-05-01.zip")

    def run(self, **options: Any) -> None:
        out = options["file"]
        with using_home(settings.HOME), progress_bar("Backing up") as progress:
            if not migrating.applied():
                migrating.migrate()
            manifest = write_backup(out, progress)
        size = out.stat().st_size
        self.report(
            options,
            {"file": str(out), "bytes": size, **manifest.summary()},
            f"Wrote {out}, {filesizeformat(size)} ({manifest.in_words()}).",
            "It holds participants' IDs and researchers' password hashes. Keep it as safe as the server.",
        )
