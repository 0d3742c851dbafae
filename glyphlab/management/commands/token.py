from typing import Any

from django.core.management import CommandParser

from glyphlab.accounts import administrator
from glyphlab.command import ReportingCommand
from glyphlab.members import issue_token
from glyphlab.projects import existing_project


class Command(ReportingCommand):
    help = "Make an administrator's API token for one project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--read-only", action="store_true")

    def run(self, **options: Any) -> None:
        project = existing_project(options["project"])
        secret = issue_token(project, administrator(), "From the command line", options["read_only"])
        self.report(options, {"project": project.slug, "token": secret}, secret)
