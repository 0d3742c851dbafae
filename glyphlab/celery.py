"""The Celery app, and its one task."""

import warnings

from celery import Celery
from celery.exceptions import SecurityWarning

from glyphlab.jobs.supervising import supervise

warnings.simplefilter("ignore", SecurityWarning)  # about running as root, which matters where messages are pickles

app = Celery("glyphlab")
app.config_from_object("django.conf:settings", namespace="CELERY")
wake = app.task(name="glyphlab.wake")(supervise)
