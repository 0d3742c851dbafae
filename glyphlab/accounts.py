"""The first account, and signing in without a password."""

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse

from glyphlab.errors import Refusal
from glyphlab.models import User


@transaction.atomic
def administrator() -> User:
    """The installation's first administrator, made without a password if there is none."""
    if existing := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return existing
    if User.objects.filter(username="admin").exists():
        raise Refusal("No administrator is active. Make one with `glyphlab createsuperuser`.")
    return User.objects.create_superuser("admin", None, None)


def sign_in_path(user: User) -> str:
    """A link that works once: its token covers the time of the last sign-in."""
    return reverse("sign-in-link", args=[user.pk, default_token_generator.make_token(user)])
