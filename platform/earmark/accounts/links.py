"""The one-time links on which a site is set up, and on which a user chooses a password."""

import secrets
from contextlib import suppress

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.urls import reverse

SET_UP_SECONDS = 86_400
_signer = signing.TimestampSigner(salt="earmark.set-up")


def needs_set_up() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def set_up_path() -> str:
    return reverse("console:set-up", args=[_signer.sign(secrets.token_hex(4))])


def may_set_up(token: str) -> bool:
    with suppress(signing.BadSignature):
        _signer.unsign(token, max_age=SET_UP_SECONDS)
        return needs_set_up()
    return False


def password_path(user: User) -> str:
    """It works once, within three days."""
    return reverse("console:welcome", args=[user.id, default_token_generator.make_token(user)])
