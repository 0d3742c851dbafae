"""Tokens, and errors in one shape."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, views
from rest_framework.response import Response

from glyphlab.confirming import Unconfirmed
from glyphlab.errors import Refusal
from glyphlab.members import digest
from glyphlab.models import Token, User


class ProjectToken(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if token := Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first():
            return token.user, token
        raise exceptions.AuthenticationFailed("That token is not known, or was revoked.")


class ProjectTokenScheme(OpenApiAuthenticationExtension):
    target_class, name = ProjectToken, "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Made on a project's page “Members and API”."}


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Unconfirmed):
        return Response({"detail": f"{error} To go ahead, send it again with ?confirm=true.", "goes": error.goes}, 409)
    if isinstance(error, RecursionError):
        error = Refusal("The request is nested too deeply.")
    elif isinstance(error, OverflowError):
        error = Refusal("A number in the request is too large.")
    return (
        Response({"detail": str(error)}, 400) if isinstance(error, Refusal) else views.exception_handler(error, context)
    )
