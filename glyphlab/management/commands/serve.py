from typing import Any

from django.core.management import CommandParser

from glyphlab.command import GlyphlabCommand
from glyphlab.serving import add_address_arguments, serve


class Command(GlyphlabCommand):
    help = "Start the web server and the workers."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--no-workers", action="store_true", help="start the web server alone")

    def run(self, **options: Any) -> None:
        serve(options["host"], options["port"], workers=not options["no_workers"])
