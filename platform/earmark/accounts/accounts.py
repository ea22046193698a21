"""Accounts, the one-time links that lead to them, logging in, and API tokens."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth import authenticate, password_validation
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from earmark.accounts.models import ApiToken, LoginTry
from earmark.base import EarmarkError
from earmark.http import limits
from earmark.http.api import Refusal

SET_UP_SECONDS = 86_400
MOST_FAILURES, FAILURE_MINUTES = 10, 10
MOST_TOKENS = 100
LOGINS = limits.Allowance("logins from this network", 60, 0.1)
_set_up_signer = signing.TimestampSigner(salt="earmark.set-up")


def needs_set_up() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def set_up_path() -> str:
    return f"/console/set-up/{_set_up_signer.sign(secrets.token_hex(4))}/"


def may_set_up(token: str) -> bool:
    with suppress(signing.BadSignature):
        _set_up_signer.unsign(token, max_age=SET_UP_SECONDS)
        return needs_set_up()
    return False


def password_path(user: User) -> str:
    """A link on which to choose a password. It works once, within three days."""
    return f"/console/welcome/{user.id}/{default_token_generator.make_token(user)}/"


def invited(user_id: int, token: str) -> User | None:
    user = User.objects.filter(id=user_id, is_active=True).first()
    return user if default_token_generator.check_token(user, token) else None


def find_user(name: str) -> User:
    if user := User.objects.filter(username__iexact=User.normalize_username(name.strip())).first():
        return user
    raise EarmarkError(f"There is no user '{name}'. An administrator can add one.")


def create_user(name: str, password: str | None = None, administrator: bool = False) -> User:
    """Without a password, the only way in is `password_path`."""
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
    LoginTry.objects.filter(account=_account(user.username)).delete()


def _give_password(user: User, password: str | None) -> None:
    rules = [
        password_validation.MinimumLengthValidator(10),
        password_validation.UserAttributeSimilarityValidator(),
        password_validation.CommonPasswordValidator(),
    ]
    try:
        if password is not None:
            password_validation.validate_password(password, user, rules)  # type: ignore[arg-type]
    except ValidationError as error:
        raise EarmarkError(" ".join(error.messages)) from None
    user.set_password(password)


@transaction.atomic
def set_active(user: User, active: bool) -> None:
    """A disabled account keeps its roles, and its logins and tokens stop working."""
    administrators = User.objects.select_for_update().filter(is_superuser=True, is_active=True)
    if not active and list(administrators) == [user]:
        raise EarmarkError(f"{user} is the only administrator. Add another first.")
    user.is_active = active
    user.save(update_fields=["is_active"])


def _account(name: str) -> str:
    return salted_hmac("earmark.login", name.casefold(), algorithm="sha256").hexdigest()


def check_login(request: HttpRequest, name: str, password: str) -> User:
    """A try counts from before its check, so that tries sent together cannot pass the limit."""
    LOGINS.spend(limits.client_of(request))
    name = name.replace("\0", "")
    with suppress(EarmarkError):
        name = find_user(name).username
    LoginTry.objects.filter(at__lt=timezone.now() - timedelta(minutes=FAILURE_MINUTES)).delete()
    this = LoginTry.objects.create(account=_account(name))
    tries = LoginTry.objects.filter(account=this.account)
    if tries.count() > MOST_FAILURES:
        this.delete()
        detail = f"Too many wrong passwords. Try again in {FAILURE_MINUTES} minutes."
        raise Refusal("too_fast", detail, 429)
    user = authenticate(request, username=name, password=password)
    if not isinstance(user, User):
        raise EarmarkError("The user name or the password is wrong.")
    tries.delete()
    return user


def new_token(user: User, name: str) -> tuple[ApiToken, str]:
    """The token's text cannot be had again."""
    if not (0 < len(name.strip()) <= 100 and name.isprintable()):
        raise EarmarkError("Name the token, in up to 100 characters.")
    if user.api_tokens.count() >= MOST_TOKENS:
        raise EarmarkError(f"A user has up to {MOST_TOKENS} tokens. Revoke one.")
    text = f"earmark_{secrets.token_urlsafe(32)}"
    return user.api_tokens.create(name=name.strip(), digest=digest_of(text)), text


def revoke_token(user: User, number: int) -> None:
    if not user.api_tokens.filter(id=number).delete()[0]:
        raise Refusal("not_found", f"{user} has no token {number}.", 404)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
