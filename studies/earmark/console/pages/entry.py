"""The pages in front of the login."""

from collections.abc import Callable

from django.contrib import auth
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from earmark.accounts import accounts
from earmark.base import EarmarkError
from earmark.console import forms


def _form(
    request: HttpRequest, template: str, act: Callable[[], User], **more: object
) -> HttpResponse:
    """Log in as the user that `act` gives, or show the form again with what it refused."""
    if request.method != "POST":
        return render(request, template, more)
    try:
        auth.login(request, act())
    except EarmarkError as error:
        context = more | {"error": str(error), "name": request.POST.get("username", "")}
        return render(request, template, context, status=getattr(error, "status", 200))
    after = request.GET.get("next", "")
    is_ours = after.startswith("/") and url_has_allowed_host_and_scheme(after, None)
    return redirect(after if is_ours else "/console/")


def new_password(request: HttpRequest) -> str:
    if request.POST.get("password") != request.POST.get("again"):
        raise EarmarkError("The two passwords differ.")
    return forms.text(request.POST, "password")


def _spent(request: HttpRequest) -> HttpResponse:
    detail = "This link has been used, or is out of date. Log in, or ask for a new one."
    return render(request, "console/problem.html", {"detail": detail}, status=404)


@never_cache
def login(request: HttpRequest) -> HttpResponse:
    def act() -> User:
        given = (forms.text(request.POST, field) for field in ("username", "password"))
        return accounts.check_login(request, *given)

    return _form(request, "console/login.html", act, empty=accounts.needs_set_up())


@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("/console/login/")


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    @transaction.atomic
    def act() -> User:
        if not accounts.needs_set_up():
            raise EarmarkError("This site has just been set up. Log in instead.")
        name = forms.text(request.POST, "username")
        return accounts.create_user(name, new_password(request), administrator=True)

    if not accounts.may_set_up(token):
        return _spent(request)
    return _form(request, "console/welcome.html", act)


@never_cache
def welcome(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = accounts.invited(user_id, token)
    if not user:
        return _spent(request)

    def act() -> User:
        accounts.set_password(user, new_password(request))
        return user

    return _form(request, "console/welcome.html", act, invited=user.username)
