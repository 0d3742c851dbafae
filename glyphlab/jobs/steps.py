"""Changes that a request makes itself while they are small, and hands to a worker when they are large."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.utils.module_loading import import_string

from glyphlab.audit.recording import recording
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job, dotted_path, send
from glyphlab.models import AuditEntry, Job, Project, User
from glyphlab.progress import Progress, silent

CARRY_OUT = f"{__name__}.carry_out"


@dataclass(frozen=True)
class Step:
    project: Project
    title: str
    function: Callable[..., dict[str, Any]]  # a job's. Its result holds a `message`, and the `url` to go on to
    arguments: dict[str, Any]
    large: bool

    def run(self) -> dict[str, Any]:
        return self.function(silent, **self.arguments)

    def queue(self, by: User, way: str = AuditEntry.Way.DASHBOARD) -> Job:
        asker: dict[str, Any] = {"who": by.get_username(), "way": way, "project": self.project.pk}
        step: dict[str, Any] = {"function": dotted_path(self.function), "arguments": self.arguments}
        send(job := create_job(self.project, self.title, CARRY_OUT, **asker, **step))
        return job


def carry_out(progress: Progress, who: str, way: str, project: int, function: str, arguments: dict[str, Any]) -> Any:
    """The audit trail shows it just as if the request had done it."""
    with recording(way, lambda: who, Project.objects.filter(pk=project).first):
        try:
            return import_string(function)(progress, **arguments)
        except ObjectDoesNotExist:
            raise Refusal("What it concerns was deleted meanwhile.") from None
