"""Users and API tokens."""

from datetime import datetime

from django.contrib.auth.models import User
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from earmark.accounts import links, tokens, users
from earmark.console.api.base import AdministratorAPIView, ConsoleAPIView
from earmark.console.api.shared import documented, reply
from earmark.http import fields
from earmark.http.api import Body, validated


class Account(BaseModel):
    name: str
    administrator: bool
    active: bool


class Accounts(BaseModel):
    users: list[Account]


class NewAccount(Body):
    name: str
    administrator: bool = False


class AccountChange(Body):
    active: bool


class Invitation(BaseModel):
    link: str = Field(description="On it the user chooses a password, once, within three days.")


def _account(user: User) -> Account:
    return Account(name=user.username, administrator=user.is_superuser, active=user.is_active)


def _invitation(request: Request, user: User) -> Response:
    return reply(Invitation(link=fields.absolute(request, links.password_path(user))), 201)


class UsersView(AdministratorAPIView):
    @documented("list_users", Accounts)
    def get(self, request: Request) -> Response:
        return reply(Accounts(users=[_account(user) for user in User.objects.order_by("username")]))

    @documented("add_user", Invitation, NewAccount, 201)
    def post(self, request: Request) -> Response:
        given = validated(NewAccount, request.data)
        return _invitation(request, users.create_user(given.name, None, given.administrator))


class UserView(AdministratorAPIView):
    @documented("enable_user", Account, AccountChange)
    def put(self, request: Request, username: str) -> Response:
        """Disable or enable an account."""
        user = users.find_user(username)
        users.set_active(user, validated(AccountChange, request.data).active)
        return reply(_account(user))


class UserLinkView(AdministratorAPIView):
    @documented("make_password_link", Invitation, status=201)
    def post(self, request: Request, username: str) -> Response:
        return _invitation(request, users.find_user(username))


class Token(BaseModel):
    id: int
    name: str
    created_at: datetime
    token: str | None = Field(None, description="Given only when it is made.")


class Tokens(BaseModel):
    tokens: list[Token]


class NewToken(Body):
    name: str


class TokensView(ConsoleAPIView):
    @documented("list_tokens", Tokens)
    def get(self, request: Request) -> Response:
        rows = self.user.api_tokens.order_by("id").values("id", "name", "created_at")
        return reply(Tokens(tokens=[Token(**row) for row in rows]))

    @documented("make_token", Token, NewToken, 201)
    def post(self, request: Request) -> Response:
        row, text = tokens.new_token(self.user, validated(NewToken, request.data).name)
        return reply(Token(id=row.id, name=row.name, created_at=row.created_at, token=text), 201)


class TokenView(ConsoleAPIView):
    @documented("revoke_token", None, status=204)
    def delete(self, request: Request, number: int) -> Response:
        tokens.revoke_token(self.user, number)
        return Response(status=204)
