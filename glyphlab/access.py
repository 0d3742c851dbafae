"""The door to a project's pages: every dashboard view loads its objects from the project that this hands it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import url_has_allowed_host_and_scheme

from glyphlab.confirming import Unconfirmed
from glyphlab.errors import Refusal
from glyphlab.models import Membership, Project, User
from glyphlab.projects import projects_of

View = Callable[..., HttpResponseBase]


class MemberRequest(HttpRequest):
    user: User
    project: Project
    edits: bool  # whether the member is more than a viewer
    only_looks: bool  # whether this page's forms are closed to them


def project_view(view: View, viewers_may_post: bool = False) -> View:
    """Members may look, owners and editors may change, and to anyone else the project does not exist.

    A Refusal sends the member back to where they came from, with its message. A step that asks first gets its page.
    """

    @login_required
    @wraps(view)
    def guarded(request: MemberRequest, project: str, **arguments: Any) -> HttpResponseBase:
        request.project = get_object_or_404(projects_of(request.user), slug=project)
        request.edits = may_edit(request.user, request.project)
        request.only_looks = not (viewers_may_post or request.edits)
        if request.only_looks and request.method not in ("GET", "HEAD"):
            raise PermissionDenied("You may view this project, but not change it. An owner can make you an editor.")
        try:
            return view(request, request.project, **arguments)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return go_back(request)
        except Unconfirmed as question:
            if not request.accepts("text/html"):
                return JsonResponse({"question": str(question)}, status=409)
            return render(request, "glyphlab/confirm.html", {"question": question, "back": _origin(request)})

    return guarded


def may_edit(user: User, project: Project) -> bool:
    return user.is_superuser or project.memberships.filter(user=user).exclude(role=Membership.Role.VIEWER).exists()


def require_editor(user: User, project: Project, secret: str) -> None:
    if not may_edit(user, project):
        raise PermissionDenied(f"Only the project's editors and owners may see {secret}.")


def site_of(request: HttpRequest) -> str:
    """What links that leave the dashboard begin with."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def go_back(request: MemberRequest) -> HttpResponseBase:
    return HttpResponseRedirect(_origin(request))


def _origin(request: MemberRequest) -> str:
    """The page that the member acted on, which a question that came between passes on as `back`."""
    origin = request.POST.get("back") or request.headers.get("Referer", "")
    loops = request.method == "GET" and origin == request.build_absolute_uri()
    if loops or not url_has_allowed_host_and_scheme(origin, {request.get_host()}):
        return request.project.get_absolute_url()
    return origin
