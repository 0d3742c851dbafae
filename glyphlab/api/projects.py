"""Projects, their members, and jobs."""

from functools import partial
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from glyphlab import deleting, members
from glyphlab.access import site_of
from glyphlab.api.endpoints import Call, JobShape, endpoint, loaders, shape
from glyphlab.audit.reading import trail_of
from glyphlab.forms import ProjectForm, RoleForm, TokenForm
from glyphlab.jobs import queueing
from glyphlab.models import AuditEntry, Invitation, Job, Membership, Project, Token
from glyphlab.projects import create_project
from glyphlab.stages import standings

loaders.update(
    job=lambda project, named: project.jobs,
    member=lambda project, named: project.memberships,
    invitation=lambda project, named: project.invitations,
    token=lambda project, named: project.tokens,
)
ProjectShape = shape(Project, "slug name description synthetic rehearsal created_at")
MemberShape = shape(Membership, "id role", user=serializers.CharField())
TokenShape = shape(Token, "id name read_only created_at", user=serializers.CharField())


@endpoint("GET /projects/", gives=ProjectShape, many=True)
def list_projects(call: Call) -> Any:
    """The token's own project"""
    return [call.project]


@endpoint("POST /projects/", ProjectForm, dict)
def make_project(call: Call) -> Any:
    """Make a project
    The answer holds its `slug`, and a new `token` for it."""
    project = create_project(owner=call.user, **call.form(ProjectForm).cleaned_data)
    return {"slug": project.slug, "token": members.issue_token(project, call.user, "Made with the project")}


@endpoint("GET ", gives=ProjectShape)
def get_project(call: Call) -> Project:
    return call.project


@endpoint("PATCH ", ProjectForm, ProjectShape)
def change_project(call: Call) -> Project:
    return call.form(partial(ProjectForm, instance=call.project)).save()


@endpoint("DELETE ", filters="confirm", or_job=True)
def delete_project(call: Call) -> Any:
    """Delete the project
    It answers 409 with what would go, until `confirm` is `true`."""
    return call.take(deleting.deletion(call.project, call.user))


@endpoint("GET trail/", gives=shape(AuditEntry, "id created_at who way what"), many=True, filters="search")
def list_audit_trail(call: Call) -> Any:
    """Who accepted, changed or deleted what, newest first"""
    return trail_of(call.project, call.user, call.query("search"))


@endpoint("GET stages/", gives=dict)
def get_stages(call: Call) -> Any:
    """Where the project stands in each stage of the loop"""
    return {"stages": [{"title": stage.title, **vars(standing)} for stage, standing in standings(call.project)]}


@endpoint("GET jobs/", gives=JobShape, many=True)
def list_jobs(call: Call) -> Any:
    return call.project.jobs.order_by("-pk")


@endpoint("GET jobs/{job}/", gives=JobShape)
def get_job(call: Call, job: Job) -> Job:
    """Poll a job
    When it is no longer `active`, it has a `result`, or a `message` that says why it failed."""
    return job


@endpoint("POST jobs/{job}/cancel/")
def cancel_job(call: Call, job: Job) -> None:
    queueing.cancel(job)


@endpoint("GET members/", gives=MemberShape, many=True)
def list_members(call: Call) -> Any:
    return call.project.memberships.select_related("user")


@endpoint("PATCH members/{member}/", RoleForm, MemberShape)
def change_role(call: Call, member: Membership) -> Membership:
    members.change_role(member, call.values(role=member.role)["role"], call.user)
    return member


@endpoint("DELETE members/{member}/", for_viewers=True)
def remove_member(call: Call, member: Membership) -> None:
    """Remove a member, with their tokens

    An owner may remove anyone, and anyone may leave."""
    call.require_writing_token()
    members.change_role(member, None, call.user)


@endpoint("GET invitations/", gives=shape(Invitation, "id role expires_at"), many=True)
def list_invitations(call: Call) -> Any:
    return members.open_invitations().filter(project=call.project)


@endpoint("POST invitations/", RoleForm, dict)
def invite(call: Call) -> Any:
    """Make an invitation's `link`"""
    return {"link": site_of(call.request) + members.invite(call.project, call.values()["role"], call.user)}


@endpoint("DELETE invitations/{invitation}/")
def withdraw_invitation(call: Call, invitation: Invitation) -> None:
    members.withdraw_invitation(invitation, call.user)


@endpoint("GET tokens/", gives=TokenShape, many=True)
def list_tokens(call: Call) -> Any:
    return members.tokens_in_sight(call.project, call.user)


@endpoint("POST tokens/", TokenForm, dict, for_viewers=True)
def make_token(call: Call) -> Any:
    """Make another `token` for this token's holder. It is shown only here"""
    call.require_writing_token()
    return {"token": members.issue_token(call.project, call.user, **call.values())}


@endpoint("DELETE tokens/{token}/", for_viewers=True)
def revoke_token(call: Call, token: Token) -> None:
    call.require_writing_token()
    get_object_or_404(members.tokens_in_sight(call.project, call.user), pk=token.pk).delete()
