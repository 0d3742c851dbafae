from secrets import token_hex
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from glyphlab.access import MemberRequest
from glyphlab.limits import Limit, TooMany, address_of, take_all
from glyphlab.models import User
from glyphlab.templatetags.dashboard import counted

CAME_BY_LINK = "came_by_link"
KNOWN_BROWSER, KNOWN_SECONDS = "known_browser", 365 * 24 * 3600


class SignIn(LoginView):
    """Only wrong passwords count against the limits, so a whole class can sign in from one address."""

    template_name = "glyphlab/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = self.get_form()
        limits = _limits(request, name := form.fields["username"].to_python(request.POST.get("username")) or "")
        try:
            take_all(limits)
        except TooMany as refusal:
            messages.error(request, f"Too many wrong passwords. Try again in {counted(refusal.minutes, 'minute')}.")
            context = self.get_context_data(form=self.get_form_class()(request, initial={"username": name}))
            return self.render_to_response(context, status=429, headers={"Retry-After": refusal.seconds})
        if not form.is_valid():
            return self.form_invalid(form)
        for limit in limits:
            limit.give_back()
        response = self.form_valid(form)
        cookie: dict[str, Any] = {"secure": settings.SESSION_COOKIE_SECURE, "httponly": True, "samesite": "Lax"}
        response.set_signed_cookie(KNOWN_BROWSER, token_hex(8), salt=name, max_age=KNOWN_SECONDS, **cookie)
        return response


def _limits(request: HttpRequest, name: str) -> list[Limit]:
    """A browser that has signed in to this account has tries of its own, so nobody else's guesses can lock it out."""
    if browser := request.get_signed_cookie(KNOWN_BROWSER, None, salt=name, max_age=KNOWN_SECONDS):
        return [Limit(("browser", browser), tries=10, minutes=15)]
    address = address_of(request)
    return [
        Limit(("account at address", name, address), tries=10, minutes=15),
        Limit(("address", address), tries=300, minutes=15),
        Limit(("account", name), tries=100, minutes=60),
    ]


def sign_in_by_link(request: HttpRequest, user: int, token: str) -> HttpResponse:
    account = User.objects.filter(pk=user, is_active=True).first()
    if account and default_token_generator.check_token(account, token):
        login(request, account)
        request.session[CAME_BY_LINK] = True
        return redirect("password" if account.has_usable_password() else "projects")
    if request.user.is_authenticated:
        return redirect("projects")
    messages.error(request, "That link is used or too old. Run “glyphlab signin” for a new one.")
    return redirect("sign-in")


@login_required
def password(request: MemberRequest) -> HttpResponse:
    knows_old = request.user.has_usable_password() and not request.session.get(CAME_BY_LINK)
    form = (PasswordChangeForm if knows_old else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(CAME_BY_LINK, None)
        messages.success(request, f"Password saved. Your username is {request.user.username}.")
        return redirect("projects")
    return render(request, "glyphlab/password.html", {"form": form})
