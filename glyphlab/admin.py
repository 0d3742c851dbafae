"""Accounts, memberships and the whole audit trail, for an installation's administrators."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import SET_NULL
from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr

from glyphlab.audit.naming import kind_of
from glyphlab.members import is_last_owner
from glyphlab.models import AuditEntry, Membership, Project, User

admin.site.site_header = admin.site.site_title = "Glyphlab accounts"
admin.site.unregister(Group)


def _left_without_owner(leaving: Iterable[Membership]) -> list[str]:
    owners = Membership.objects.filter(role=Membership.Role.OWNER)
    keys = [member.pk for member in leaving]
    projects = Project.objects.filter(memberships__in=owners.filter(pk__in=keys)).distinct()
    orphaned = projects.exclude(memberships__in=owners.exclude(pk__in=keys))
    return [f"The last owner's place in “{project}”. Make someone else an owner first." for project in orphaned]


@admin.register(User)
class AccountAdmin(UserAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django's own question does not mention the work that stays but loses its author."""
        listed, counts, permissions, protected = super().get_deleted_objects(objs, request)
        for relation in User._meta.related_objects:
            signed = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": objs})
            if relation.on_delete is SET_NULL and (count := signed.count()):
                listed.append(f"Their name on {count:,} {kind_of(signed.model, count)}. The work itself stays.")
        listed.append("To keep all this and only bar the account, untick “Active” instead.")
        return listed, counts, permissions, [*protected, *_left_without_owner(Membership.objects.filter(user__in=objs))]


class MembershipForm(forms.ModelForm):
    def clean_role(self) -> str:
        if self.instance.pk and self.cleaned_data["role"] != Membership.Role.OWNER and is_last_owner(self.instance):
            raise forms.ValidationError("A project needs an owner. Make someone else one first.")
        return self.cleaned_data["role"]


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    form, list_display, list_filter = MembershipForm, ["project", "user", "role"], ["project"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["project", "user"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *question, protected = super().get_deleted_objects(objs, request)
        return *question, [*protected, *_left_without_owner(objs)]


@admin.register(AuditEntry)
class TrailAdmin(admin.ModelAdmin):
    """It also holds what belongs to no project: accounts, and projects that were deleted."""

    list_display = ["created_at", "who", "way", "project_name", "changes"]
    list_display_links = None
    list_filter, search_fields = ["way"], ["who", "project_name", "what"]

    def changes(self, entry: AuditEntry) -> str:
        return linebreaksbr(entry.what)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
