from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.backups.checking import checked_backup
from glyphlab.backups.restoring import restore_backup
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.progress import part


class Command(ReportingCommand):
    help = "Check a backup, and put it into this installation's database and file store."
    needs_database = False  # it builds the tables itself, as they were when the backup was made
    audited = False  # the trail comes with the backup

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--check", action="store_true", help="check the backup, and change nothing")
        choice.add_argument("--replace", action="store_true", help="delete all that this installation holds")

    def run(self, **options: Any) -> None:
        restoring, notes = not options["check"], []
        with (
            progress_bar("Restoring" if restoring else "Checking") as progress,
            checked_backup(options["file"], part(progress, 0, 0.1 if restoring else 1)) as (archive, manifest),
        ):
            if restoring:
                notes = restore_backup(archive, manifest, part(progress, 0.1, 1), replace=options["replace"])
        outcome = "is restored" if restoring else "is whole"
        sentence = f"The backup of {manifest.made_at} {outcome} ({manifest.in_words()})."
        self.report(options, {"restored": restoring, **manifest.summary(), "notes": notes}, sentence, *notes)
