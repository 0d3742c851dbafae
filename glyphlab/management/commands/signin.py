from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from glyphlab.accounts import administrator, sign_in_path
from glyphlab.command import Report, ReportingCommand
from glyphlab.errors import Refusal
from glyphlab.models import User


class Command(ReportingCommand):
    help = "Print a link that signs a researcher in once, to choose a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="default: the first administrator")
        parser.add_argument("--port", type=int, default=8000, help="the server's port, where it has no public address")

    def run(self, **options: Any) -> None:
        name = options["username"]
        user = User.objects.filter(username=name, is_active=True).first() if name else administrator()
        if not user:
            raise Refusal(f"There is no active account “{name}”.")
        link = (settings.PUBLIC_URL or f"http://127.0.0.1:{options['port']}") + sign_in_path(user)
        report: Report = {"username": user.username, "link": link}
        self.report(options, report, link)
