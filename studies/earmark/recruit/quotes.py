"""Whatever costs money is quoted first, and only that very quote can be confirmed."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.core import signing

from earmark.collect.models import Study
from earmark.design.recruitment import money
from earmark.http.api import Refusal

VALID_SECONDS = 3600


@dataclass(frozen=True)
class Line:
    name: str
    payee: str
    status: str
    amount: Decimal
    fee: Decimal
    score: float | None = None


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True)
class Quote:
    """`confirmation` is empty when there is an `obstacle`."""

    summary: str
    currency: str
    amount: Decimal
    fees: Decimal
    total: Decimal
    left_after: Decimal | None
    obstacle: str
    confirmation: str
    notes: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def over_budget(left_after: Decimal | None, currency: str) -> str:
    if left_after is None or left_after >= 0:
        return ""
    return f"This is {money(-left_after, currency)} over the budget. Raise the budget first."


def _signer(study: Study, purpose: str) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"earmark.{purpose}.{study.revision}")


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def seal(study: Study, purpose: str, order: object, facts: str) -> str:
    return _signer(study, purpose).sign_object([order, facts], compress=True)


def unseal(study: Study, purpose: str, confirmation: str) -> tuple[Any, str]:
    """The order that was quoted, and the fingerprint of what it came to."""
    try:
        order, facts = _signer(study, purpose).unsign_object(confirmation, max_age=VALID_SECONDS)
    except signing.BadSignature:
        detail = (
            "This confirmation is over an hour old, or for something else. Ask for a new total."
        )
        raise Refusal("stale_quote", detail) from None
    return order, facts


def check_unchanged(quoted: str, now: str, quote: Quote) -> None:
    if quoted != now:
        detail = (
            "This was already confirmed, or something has changed since its total was shown. "
            "Nothing more was ordered."
        )
        raise Refusal("stale_quote", detail)
    if quote.obstacle:
        raise Refusal("refused", quote.obstacle)
