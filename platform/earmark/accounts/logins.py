"""Keeps guessing slow, without letting a guesser lock an account's owner out.

Wrong passwords count against their source: a browser that has logged in to the account before, or
else a network. What strangers do never delays a known browser.
"""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac

from earmark.accounts.models import LoginTry
from earmark.http import limits
from earmark.http.api import Refusal

REMEMBERED = timedelta(hours=1)
FREE_TRIES, LONGEST_WAIT_SECONDS = 10, 300
# From all networks together. The waits hold any one of them to under half of this.
MOST_FROM_NETWORKS = 60
BROWSER_KNOWN_FOR = timedelta(days=365)
LOGINS = limits.Allowance("logins from this network", 60, 0.1)


def remember_browser(user: User, response: HttpResponseBase) -> None:
    """A new password makes every other browser unknown again."""
    response.set_signed_cookie(
        f"browser-{user.id}",
        secrets.token_hex(16),
        salt=user.get_session_auth_hash(),
        max_age=BROWSER_KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _known_browser(request: HttpRequest, name: str) -> str | None:
    if user := User.objects.filter(username=name).first():
        return request.get_signed_cookie(f"browser-{user.id}", None, user.get_session_auth_hash())
    return None


def _hashed(text: str) -> str:
    return salted_hmac("earmark.login", text.casefold(), algorithm="sha256").hexdigest()


def tries_at(name: str) -> QuerySet[LoginTry]:
    return LoginTry.objects.filter(account=_hashed(name))


@contextmanager
def limited(request: HttpRequest, name: str) -> Iterator[None]:
    """Goes round the check of a password, which raises if the password is wrong."""
    browser = _known_browser(request, name)
    if not browser:
        LOGINS.spend(limits.client_of(request))
    now = timezone.now()
    LoginTry.objects.filter(at__lt=now - REMEMBERED).delete()
    source = _hashed(f"{name} {browser or limits.network_of(request)}")
    # Counted before it is checked, so that tries sent together cannot pass the limit.
    this = LoginTry.objects.create(
        account=_hashed(name), source=source, known=bool(browser), at=now
    )
    if (seconds := _wait(this)) > 0:
        this.delete()
        wait = f"{seconds} s" if seconds < 100 else f"{math.ceil(seconds / 60)} min"
        raise Refusal("too_fast", f"Too many wrong passwords. Try again in {wait}.", 429)
    yield
    tries_at(name).filter(source=source).delete()


def _wait(this: LoginTry) -> int:
    """The seconds by which a try has come too early."""
    others = LoginTry.objects.filter(account=this.account).exclude(id=this.id).order_by("-at")
    allowed_at = this.at
    own = list(others.filter(source=this.source))
    if len(own) >= FREE_TRIES:
        pause = min(2 * 2 ** (len(own) - FREE_TRIES), LONGEST_WAIT_SECONDS)
        allowed_at = own[0].at + timedelta(seconds=pause)
    if not this.known and (oldest := others.filter(known=False)[MOST_FROM_NETWORKS - 1 :].first()):
        allowed_at = max(allowed_at, oldest.at + REMEMBERED)
    return math.ceil((allowed_at - this.at).total_seconds())
