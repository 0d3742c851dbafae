"""What all commands share: a ready database, `--json`, progress bars, and errors without tracebacks."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from rich import progress as bars
from rich.console import Console

from glyphlab.audit.recording import command_trail
from glyphlab.errors import Refusal
from glyphlab.home import using_home
from glyphlab.migrating import migrate
from glyphlab.progress import Progress

Report = dict[str, Any]


class GlyphlabCommand(BaseCommand, ABC):
    requires_system_checks: list[str] = []  # they import every view, which is slow and proves nothing here
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip
    needs_database = True
    audited = True  # whether what it changes goes into the audit trail

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            _require_text(options.values())
            with ExitStack() as stack:
                if self.needs_database:
                    stack.enter_context(using_home(settings.HOME))
                    migrate()
                if self.audited:
                    stack.enter_context(command_trail(self.__module__.rpartition(".")[2]))
                self.run(**options)
        except (Refusal, OSError) as refusal:
            raise CommandError(refusal) from refusal
        except DatabaseError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None

    @abstractmethod
    def run(self, **options: Any) -> None: ...


def _require_text(arguments: Iterable[Any]) -> None:
    """Bytes that are not UTF-8 reach us as lone surrogates, which no database stores."""
    for argument in arguments:
        if isinstance(argument, str) and (readable := argument.encode(errors="replace").decode()) != argument:
            raise Refusal(f"“{readable}” is not UTF-8 text. Type it anew, or rename the file.")


class ReportingCommand(GlyphlabCommand):
    """A command that ends with a report: sentences, or with `--json` one object and nothing else."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
        return parser

    def report(self, options: dict[str, Any], report: Report, *sentences: str) -> None:
        self.stdout.write(json.dumps(report, allow_nan=False) if options["json"] else "\n".join(sentences))
        self.stdout.flush()


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    columns = [
        bars.TextColumn("{task.description:<32}", markup=False),
        bars.BarColumn(bar_width=24),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[message]}", markup=False),
    ]
    with bars.Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as display:
        task = display.add_task(title, total=1, message="")
        yield lambda fraction, message: display.update(task, completed=fraction, message=message)
        display.update(task, completed=1, message="")
