"""Accounts and memberships, for an installation's administrators. Research work is in the dashboard."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group

from glyphlab.models import Membership, User

admin.site.site_header = admin.site.site_title = "Glyphlab accounts"
admin.site.unregister(Group)
admin.site.register(User, UserAdmin)
admin.site.register(Membership, list_display=["project", "user", "role"], list_filter=["project"])
