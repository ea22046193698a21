"""One's own account, and an administrator's list of users."""

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from earmark.accounts import accounts
from earmark.console import forms
from earmark.console.access import ConsoleRequest, page, require_administrator
from earmark.console.pages.entry import new_password
from earmark.console.pages.shared import absolute


@page
def account(request: ConsoleRequest) -> HttpResponse:
    token = None
    if request.method == "POST":
        _, token = accounts.new_token(request.user, forms.text(request.POST, "name"))
    context = {"token": token, "tokens": request.user.api_tokens.order_by("id")}
    return render(request, "console/account.html", context)


@page
@require_POST
def change_password(request: ConsoleRequest) -> HttpResponse:
    accounts.check_login(request, request.user.username, forms.text(request.POST, "current"))
    accounts.set_password(request.user, new_password(request))
    auth.update_session_auth_hash(request, request.user)
    messages.success(request, "Your password is changed, and your other logins have ended.")
    return redirect("/console/account/")


@page
@require_POST
def revoke_token(request: ConsoleRequest, number: int) -> HttpResponse:
    accounts.revoke_token(request.user, number)
    messages.success(request, "That token no longer works.")
    return redirect("/console/account/")


@page
def users(request: ConsoleRequest) -> HttpResponse:
    require_administrator(request.user)
    context: dict[str, object] = {"users": User.objects.order_by("username")}
    if request.method == "POST":
        name, action = forms.text(request.POST, "username"), request.POST.get("action")
        if action in ("disable", "enable"):
            accounts.set_active(accounts.find_user(name), action == "enable")
            return redirect("/console/users/")
        if action == "link":
            user = accounts.find_user(name)
        else:
            user = accounts.create_user(name, None, forms.is_on(request.POST, "administrator"))
        context |= {"invited": user, "link": absolute(request, accounts.password_path(user))}
    return render(request, "console/users.html", context)
