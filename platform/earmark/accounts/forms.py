"""Django's forms that check a password, within the limits of `logins`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.contrib.auth import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from earmark.accounts import logins, users
from earmark.base import EarmarkError
from earmark.http.api import Refusal


@contextmanager
def _limited(request: HttpRequest, name: str) -> Iterator[None]:
    try:
        with logins.limited(request, name):
            yield
    except Refusal as refusal:
        raise ValidationError(str(refusal), refusal.code) from None


class LoginForm(forms.AuthenticationForm):
    request: HttpRequest
    error_messages = {"invalid_login": "The user name or the password is wrong."}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        with suppress(EarmarkError):
            name = users.find_user(name).username
        return name

    def clean(self) -> dict[str, Any]:
        # With a field missing, Django checks no password, which must not pass for a right one.
        if self.errors:
            return self.cleaned_data
        with _limited(self.request, self.cleaned_data["username"]):
            return super().clean()


class PasswordChangeForm(forms.PasswordChangeForm):
    def __init__(self, request: HttpRequest, user: User, **options: Any) -> None:
        super().__init__(user, **options)
        self.request = request

    def clean_old_password(self) -> str:
        with _limited(self.request, self.user.get_username()):
            return super().clean_old_password()
