from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from glyphlab.access import MemberRequest
from glyphlab.models import User

CAME_BY_LINK = "came_by_link"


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
