"""The process that runs one claimed job."""

import os
import sys

import django

from glyphlab.processes import hold_lifeline

hold_lifeline()
os.nice(5)  # participants' requests come before background work
django.setup()

from glyphlab.jobs.running import execute  # noqa: E402
from glyphlab.models import Job  # noqa: E402

execute(Job.objects.get(pk=sys.argv[1]))
