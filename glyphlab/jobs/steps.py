"""Changes that a request makes itself while they are small, and hands to a worker when they are large."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from glyphlab.jobs.queueing import create_job, send
from glyphlab.models import Job, Project
from glyphlab.progress import silent


@dataclass(frozen=True)
class Step:
    project: Project
    title: str
    function: Callable[..., dict[str, Any]]  # a job's. Its result holds a `message`, and the `url` to go on to
    arguments: dict[str, Any]
    large: bool

    def run(self) -> dict[str, Any]:
        return self.function(silent, **self.arguments)

    def queue(self) -> Job:
        path = f"{self.function.__module__}.{self.function.__name__}"
        send(job := create_job(self.project, self.title, path, **self.arguments))
        return job
