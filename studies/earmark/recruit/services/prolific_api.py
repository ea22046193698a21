"""Calls to Prolific's API, and what each kind of failure says about their effect."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import urllib3
from django.conf import settings
from urllib3.exceptions import ConnectTimeoutError, HTTPError, MaxRetryError

from earmark.recruit.services.base import RETRIES, Busy, Refused, ServiceError, Unavailable

POOL = urllib3.PoolManager(maxsize=4)


def call(method: str, path: str, body: object = None, *, repeat: bool = True) -> Any:
    """With `repeat`, a call that fails is made again, so it must be one that is safe to repeat."""
    retries = urllib3.Retry(
        total=RETRIES if repeat else 0,
        allowed_methods=None,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=settings.SERVICE_BACKOFF_SECONDS,
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    try:
        response = POOL.request(
            method,
            settings.PROLIFIC_API_URL + path,
            json=body,
            headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
            timeout=settings.SERVICE_TIMEOUT_SECONDS,
            retries=retries,
            redirect=False,
        )
    except (HTTPError, ValueError) as error:
        # The error's own text is left out, since it may quote the request's headers.
        cause = error.reason if isinstance(error, MaxRetryError) else error
        if isinstance(cause, ConnectTimeoutError) and not repeat:
            raise Unavailable("Prolific cannot be reached.") from None
        raise ServiceError(f"Prolific gave no answer ({type(cause).__name__}).") from None
    if response.status >= 300:
        raise _error(response)
    with understood():
        return response.json() if response.data.strip() else {}


@contextmanager
def understood() -> Iterator[None]:
    """Around the reading of an answer."""
    try:
        yield
    except ValueError, LookupError, TypeError, ArithmeticError:
        raise ServiceError(
            "Prolific's answer was not in the form that its API describes."
        ) from None


def _error(response: urllib3.BaseHTTPResponse) -> ServiceError:
    status = response.status
    if status == 401:
        return Unavailable("Prolific does not accept the token in EARMARK_PROLIFIC_TOKEN.")
    try:
        answer = response.json()
        error = answer.get("error", answer)
        detail = _words(error.get("detail") or error.get("title") or error)
    except ValueError, AttributeError:
        detail = "no reason was given"
    message = f"Prolific answered {status}: {detail.replace(settings.PROLIFIC_TOKEN, '…')[:500]}"
    if status == 429:
        return Busy(message)
    # A timeout or a conflict does not show that nothing was done.
    certain = 400 <= status < 500 and status not in (408, 409, 499)
    return Refused(message) if certain else ServiceError(message)


def _words(detail: object) -> str:
    if isinstance(detail, dict):
        return "; ".join(f"{field}: {_words(value)}" for field, value in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)
