"""The Celery app, and its one task."""

from celery import Celery

from glyphlab.jobs.supervising import supervise

app = Celery("glyphlab")
app.config_from_object("django.conf:settings", namespace="CELERY")
wake = app.task(name="glyphlab.wake")(supervise)
