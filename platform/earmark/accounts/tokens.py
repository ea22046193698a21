"""API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User

from earmark.accounts.models import ApiToken
from earmark.base import EarmarkError
from earmark.http.api import Refusal

MOST_TOKENS = 100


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
