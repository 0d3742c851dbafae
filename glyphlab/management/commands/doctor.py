import sys
from dataclasses import asdict
from functools import partial
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand
from glyphlab.doctor import Check, computing, examine, services, worst
from glyphlab.doctor.configuration import configuration
from glyphlab.models import Job


class Command(ReportingCommand):
    help = "Say what is wrong with the settings, database, broker, file store, workers or GPU."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--worker",
            choices=Job.Queue.values,
            help="only ask whether this host's worker for that queue is alive and reaches what it needs",
        )

    def run(self, **options: Any) -> None:
        checks: dict[str, Check] = {
            "settings": configuration,
            "database": services.database,
            "broker": services.broker,
            "storage": services.storage,
            "workers": computing.workers,
            "gpu": computing.gpu,
        }
        if options["worker"]:
            checks = {
                "database": services.database_answers,
                "broker": services.broker,
                "storage": services.storage,
                "workers": partial(computing.worker_here, options["worker"]),
            }
        found = examine(checks)
        parts = {
            part: {"state": worst(findings), "findings": list(map(asdict, findings))}
            for part, findings in found.items()
        }
        lines = [
            f"{part:<10}{finding.state:<9}{finding.text} {finding.advice}".rstrip()
            for part, findings in found.items()
            for finding in findings
        ]
        healthy = all(part["state"] != "problem" for part in parts.values())
        self.report(options, {"healthy": healthy, **parts}, *lines)
        if not healthy:
            sys.exit(1)
