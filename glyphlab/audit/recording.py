"""Writing the trail: round every researcher's request that may change something, and round every command."""

import getpass
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from glyphlab.audit.watching import Watcher, watchers
from glyphlab.audit.wording import sentences
from glyphlab.models import AuditEntry, Project
from glyphlab.security import Handler, may_change

logger = logging.getLogger(__name__)
Way = AuditEntry.Way


def audit_trail(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not may_change(request):
            return get_response(request)

        def project() -> Project | None:
            slug = request.resolver_match and request.resolver_match.kwargs.get("project")
            return Project.objects.filter(slug=slug).first() if slug else None

        way = {"api": Way.API, "admin": Way.ADMIN}.get(request.path_info.split("/")[1], Way.DASHBOARD)
        # Asked afterwards, since a token is read, and an invited account is made, only inside the view.
        with recording(way, lambda: request.user.get_username(), project):
            return get_response(request)

    return middleware


@contextmanager
def command_trail(name: str) -> Iterator[None]:
    def who() -> str:
        try:
            return f"{getpass.getuser()} (glyphlab {name})"
        except (KeyError, OSError):  # a container's user may have no name
            return f"glyphlab {name}"

    with recording(Way.COMMAND, who, lambda: None):
        yield


@contextmanager
def recording(way: str, who: Callable[[], str], project: Callable[[], Project | None]) -> Iterator[None]:
    watcher = Watcher()
    try:
        with connection.execute_wrapper(watcher):
            yield
    finally:  # work that failed halfway may have committed some steps
        try:
            if writes := watcher.lasting():
                for owner, said in sentences(writes, project()).items():
                    _write(owner, who(), way, watcher.remarks + said if owner else said)
        except Exception:  # the change is made, so to answer with an error would invite making it twice
            logger.exception("A change by way of the %s is missing from the audit trail", way)


@receiver(post_save)
def _saved(instance: Model, created: bool, **_: Any) -> None:
    for watcher in watchers() if created else ():
        watcher.added(instance)


def _write(project: Project | None, who: str, way: str, said: list[str]) -> None:
    AuditEntry.objects.create(
        project=Project.objects.filter(pk=project.pk).first() if project else None,
        project_name=project.name if project else "",
        who=who[:200],
        way=way,
        what="\n".join(said),
    )
