"""The process that runs one claimed attempt at a job."""

import os
import sys

import django

from glyphlab.processes import hold_lifeline

os.nice(5)  # participants' requests come before background work
django.setup()

from glyphlab.jobs.outages import patiently  # noqa: E402
from glyphlab.jobs.running import WORKER_VANISHED, execute, give_back, held  # noqa: E402
from glyphlab.models import Job  # noqa: E402

ours = held(Job(pk=int(sys.argv[1]), attempt=int(sys.argv[2])))
hold_lifeline(last_words=lambda: give_back(ours, WORKER_VANISHED))
if job := patiently(ours.first):
    execute(job, may_repeat=True)
