"""A project's members, invitations and API tokens."""

from django.contrib.auth import login
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from glyphlab import members
from glyphlab.access import MemberRequest, project_view, site_of
from glyphlab.errors import Refusal
from glyphlab.forms import AccountForm, RoleForm, TokenForm
from glyphlab.keys import key_of
from glyphlab.models import Project, User


@never_cache
def _members(request: MemberRequest, project: Project) -> HttpResponse:
    action, context = request.POST.get("action"), {}
    role = RoleForm(request.POST if action in ("invite", "role") else None)
    token = TokenForm(request.POST if action == "token" else None)
    if token.is_valid():
        context["secret"], token = members.issue_token(project, request.user, **token.cleaned_data), TokenForm()
    elif action == "invite" and role.is_valid():
        context["link"] = site_of(request) + members.invite(project, role.cleaned_data["role"], request.user)
    elif action not in (None, "token", "invite"):
        _change(request, project, role)
        return redirect(request.path if project.memberships.filter(user=request.user) else "projects")
    lists = {
        "members": project.memberships.select_related("user").order_by("pk"),
        "invitations": members.open_invitations().filter(project=project).order_by("pk"),
        "tokens": members.tokens_in_sight(project, request.user).select_related("user").order_by("pk"),
    }
    forms = {"role": role, "token": token, "owns": members.is_owner(request.user, project)}
    return render(request, "glyphlab/members.html", context | lists | forms | {"days": members.INVITATION_DAYS})


def _change(request: MemberRequest, project: Project, role: RoleForm) -> None:
    pk = key_of(request.POST.get("id"))
    match request.POST["action"]:
        case "role" if role.is_valid():
            members.change_role(get_object_or_404(project.memberships, pk=pk), role.cleaned_data["role"], request.user)
        case "remove":
            members.change_role(get_object_or_404(project.memberships, pk=pk), None, request.user)
        case "withdraw":
            members.withdraw_invitation(get_object_or_404(project.invitations, pk=pk), request.user)
        case "revoke":
            get_object_or_404(members.tokens_in_sight(project, request.user), pk=pk).delete()
        case _:
            raise Http404


page = project_view(_members, viewers_may_post=True)  # each operation checks the role that it needs


@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    """Someone without an account makes one here."""
    found = members.open_invitations().filter(digest=members.digest(secret)).first()
    user = request.user if isinstance(request.user, User) else None
    form = AccountForm(request.POST or None)
    if found and request.method == "POST" and (user or form.is_valid()):
        try:
            with transaction.atomic():
                members.accept_invitation(found, joined := user or form.save())
            login(request, joined)
            return redirect(found.project)
        except Refusal:
            found = None
    return render(
        request, "glyphlab/invitation.html", {"invitation": found, "form": form}, status=200 if found else 404
    )
