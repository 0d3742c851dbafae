import os
import socket
import threading
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import GlyphlabCommand
from glyphlab.jobs.devices import gpu_name, gpu_queue
from glyphlab.jobs.sweeping import sweep_forever
from glyphlab.models import Job
from glyphlab.processes import hold_lifeline


class Command(GlyphlabCommand):
    help = "Start one Celery worker."
    audited = False  # the trail names whoever asked for each job

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=Job.Queue.values, help="the queue to serve (default: all)")

    def run(self, **options: Any) -> None:
        from glyphlab.celery import app  # slow to import, and `glyphlab --help` loads every command

        hold_lifeline()
        queues = [options["queue"]] if options["queue"] else Job.Queue.values
        name = f"{'+'.join(queues)}@{socket.gethostname()}"
        gpu = gpu_name() if Job.Queue.TRAINING in queues else ""
        if gpu and (card := os.environ.get("CUDA_VISIBLE_DEVICES")):  # one host may have a worker for each card
            name += f".gpu{card}"
        threading.Thread(target=sweep_forever, args=(name, queues, gpu), daemon=True).start()
        queues = [*queues, gpu_queue(Job.Queue.TRAINING)] if gpu else queues
        # Solo, since each job gets a process of its own anyway.
        settings = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", f"--hostname={name}", *settings])
