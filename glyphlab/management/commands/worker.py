import socket
import threading
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import GlyphlabCommand
from glyphlab.jobs.sweeping import sweep_forever
from glyphlab.models import Job
from glyphlab.processes import hold_lifeline


class Command(GlyphlabCommand):
    help = "Start one Celery worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=Job.Queue.values, help="the queue to serve (default: all)")

    def run(self, **options: Any) -> None:
        from glyphlab.celery import app  # slow to import, and `glyphlab --help` loads every command

        hold_lifeline()
        queues = [options["queue"]] if options["queue"] else Job.Queue.values
        name = f"{'+'.join(queues)}@{socket.gethostname()}"
        threading.Thread(target=sweep_forever, args=(name, queues), daemon=True).start()
        # Solo, since each job gets a process of its own anyway.
        settings = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", f"--hostname={name}", *settings])
