"""Finds, adds and disables the console's users."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from earmark.accounts import logins
from earmark.base import EarmarkError
from earmark.http.api import Refusal


def find_user(name: str) -> User:
    if user := User.objects.filter(username__iexact=User.normalize_username(name.strip())).first():
        return user
    raise EarmarkError(f"There is no user '{name}'. An administrator can add one.")


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise Refusal("forbidden", "Only an administrator can do that.", 403)


def create_user(name: str, password: str | None = None, administrator: bool = False) -> User:
    """Without a password, the only way in is `links.password_path`."""
    user = User(username=User.normalize_username(name.strip()), is_superuser=administrator)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError:
        raise EarmarkError("A user name has 1 to 150 letters, digits and @ . + - _.") from None
    _give_password(user, password)
    with suppress(IntegrityError), transaction.atomic():
        if not User.objects.filter(username__iexact=user.username).exists():
            user.save()
            return user
    raise EarmarkError(f"There is a user {user.username} already.")


def set_password(user: User, password: str) -> None:
    _give_password(user, password)
    user.save(update_fields=["password"])
    logins.tries_at(user.username).delete()


def _give_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise EarmarkError(" ".join(error.messages)) from None
    user.set_password(password)


@transaction.atomic
def set_active(user: User, active: bool) -> None:
    """A disabled account keeps its roles. Its logins, tokens and shared searches stop working."""
    administrators = User.objects.select_for_update().filter(is_superuser=True, is_active=True)
    if not active and list(administrators) == [user]:
        raise EarmarkError(f"{user} is the only administrator. Add another first.")
    user.is_active = active
    user.save(update_fields=["is_active"])
