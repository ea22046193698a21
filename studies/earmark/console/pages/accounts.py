"""One's own account, and an administrator's list of users."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from earmark.accounts import links, tokens, users
from earmark.console.pages.access import ConsoleRequest, page
from earmark.http import fields


@page
def account(request: ConsoleRequest) -> HttpResponse:
    token = None
    if request.method == "POST":
        _, token = tokens.new_token(request.user, fields.text(request.POST, "name"))
    return render(request, "console/account.html", {"token": token})


@page
@require_POST
def revoke_token(request: ConsoleRequest, number: int) -> HttpResponse:
    tokens.revoke_token(request.user, number)
    messages.success(request, "That token no longer works.")
    return redirect("console:account")


@page
def all_users(request: ConsoleRequest) -> HttpResponse:
    users.require_administrator(request.user)
    context: dict[str, object] = {"users": User.objects.order_by("username")}
    if request.method == "POST":
        name, action = fields.text(request.POST, "username"), request.POST.get("action")
        if action in ("disable", "enable"):
            users.set_active(users.find_user(name), action == "enable")
            return redirect("console:users")
        if action == "link":
            user = users.find_user(name)
        else:
            user = users.create_user(name, None, fields.is_on(request.POST, "administrator"))
        context |= {"invited": user, "link": fields.absolute(request, links.password_path(user))}
    return render(request, "console/users.html", context)
