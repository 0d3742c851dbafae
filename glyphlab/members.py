"""Who belongs to a project: roles, invitations by link, and tokens for the API."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from glyphlab.errors import Refusal
from glyphlab.models import Invitation, Membership, Project, Token, User

Role = Membership.Role
INVITATION_DAYS = 14


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def is_owner(user: User, project: Project) -> bool:
    return user.is_superuser or project.memberships.filter(user=user, role=Role.OWNER).exists()


def require_owner(user: User, project: Project, step: str = "change who belongs to the project") -> None:
    if not is_owner(user, project):
        raise PermissionDenied(f"Only an owner may {step}.")


def is_last_owner(member: Membership) -> bool:
    return list(member.project.memberships.filter(role=Role.OWNER)) == [member]


def invite(project: Project, role: str, by: User) -> str:
    """Returns the link's path, which cannot be shown again."""
    require_owner(by, project)
    secret, ends = secrets.token_urlsafe(24), timezone.now() + timedelta(days=INVITATION_DAYS)
    project.invitations.create(role=role, digest=digest(secret), created_by=by, expires_at=ends)
    return reverse("invitation", args=[secret])


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def withdraw_invitation(invitation: Invitation, by: User) -> None:
    require_owner(by, invitation.project)
    invitation.delete()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """It never lowers the role of someone who is a member already."""
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Refusal("That invitation has just been used.")
    member, _ = invitation.project.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    member.role = min(member.role, invitation.role, key=Role.values.index)
    member.save()


@transaction.atomic
def change_role(member: Membership, role: str | None, by: User) -> None:
    """No role removes the member, with their tokens. Anyone may leave."""
    project = Project.objects.select_for_update().get(pk=member.project_id)
    if role or member.user != by:
        require_owner(by, project)
    if role != Role.OWNER:
        if is_last_owner(member):
            raise Refusal("A project needs an owner. Make someone else one first.")
        project.invitations.filter(created_by=member.user).delete()
    if role:
        member.role = role
        member.save()
    else:
        project.tokens.filter(user=member.user).delete()
        member.delete()


def issue_token(project: Project, user: User, name: str, read_only: bool = False) -> str:
    """Returns its secret, which cannot be shown again."""
    secret = f"glyphlab_{secrets.token_urlsafe(30)}"
    project.tokens.create(user=user, name=name, read_only=read_only, digest=digest(secret))
    return secret


def tokens_in_sight(project: Project, user: User) -> QuerySet[Token]:
    """An owner may see and revoke everyone's."""
    return project.tokens.all() if is_owner(user, project) else project.tokens.filter(user=user)
