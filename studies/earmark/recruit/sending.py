"""Takes recorded payments to the service, and finds out what became of those with no answer.

A payment is marked `unsure` before its call and leaves that state only on evidence, so that a
crash or a timeout at any point cannot make it twice.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from itertools import batched

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from earmark.base import EarmarkError, Progress
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.recruit import audit, payees
from earmark.recruit.models import BONUSES, OVERRIDE, UNFINISHED, Payment, Submission
from earmark.recruit.services import market_of
from earmark.recruit.services.base import (
    Market,
    Refused,
    ServiceError,
    Status,
    Unavailable,
    patiently,
)

Kind, State = Payment.Kind, Payment.State
GOALS: dict[str, str] = {Kind.REWARD: Status.APPROVED, Kind.REJECTION: Status.REJECTED}
# How long a service is given to list a bonus, before it is taken not to have been paid.
RESEND_AFTER = timedelta(minutes=2)
GIVE_UP_AFTER = timedelta(minutes=30)
MAX_FAILURES_IN_A_ROW = 3


def _payments(market: Market, *states: str) -> QuerySet[Payment]:
    found = Payment.objects.filter(study_id=market.study.id, state__in=states)
    return found.select_related("submission__listing").order_by("id")


def _submission(payment: Payment) -> Submission:
    assert payment.submission
    return payment.submission


@transaction.atomic
def _move(
    market: Market,
    payments: Sequence[Payment],
    state: str,
    note: str = "",
    actor: str = audit.EARMARK,
) -> bool:
    """Move all of them or none: none, if another process has moved one since they were read."""
    allocation.lock(market.study.id)
    rows = Payment.objects.filter(id__in=[payment.id for payment in payments])
    stored = set(rows.values_list("id", "state", "sent_at"))
    if stored != {(payment.id, payment.state, payment.sent_at) for payment in payments}:
        return False
    changes: dict[str, object] = {"state": state, "note": note}
    is_claim = state == State.UNSURE and payments[0].state == State.RECORDED
    if is_claim:
        changes["sent_at"] = timezone.now()
    rows.update(**changes)
    for payment in payments:
        vars(payment).update(changes)
        if state == State.DONE and payment.kind in GOALS:
            Submission.objects.filter(payments=payment).update(status=GOALS[payment.kind])
    details = (f"{payment}. {note}".strip() for payment in payments)
    audit.note_each(market.study, actor, "sending" if is_claim else state, details)
    return True


def _is_at_service(market: Market, payment: Payment) -> bool:
    if payment.kind in GOALS:
        return market.status(_submission(payment)) == GOALS[payment.kind]
    alike = _payments(market, State.DONE).filter(payee=payment.payee, kind__in=BONUSES)
    explained = alike.filter(amount=payment.amount).exclude(id=payment.id).count()
    return market.bonuses(_submission(payment)).count(payment.amount) > explained


def _call(market: Market, payments: Sequence[Payment], action: Callable[[], str]) -> None:
    if not _move(market, payments, State.UNSURE):
        return
    try:
        state = action()
    except Unavailable as error:
        _move(market, payments, State.RECORDED, str(error))
        raise
    except Refused:
        raise
    except ServiceError as error:
        _move(market, payments, State.UNSURE, str(error))
        raise
    _move(market, payments, state)


def _review(market: Market, payment: Payment) -> None:
    submission, goal = _submission(payment), GOALS[payment.kind]
    status = market.status(submission)
    if status == goal:
        _move(market, [payment], State.DONE, f"It was already {goal} on {market.title}.")
        return
    if status in GOALS.values() and payment.category != OVERRIDE:
        raise Refused(f"This work has been {status} on {market.title} meanwhile.")

    def action() -> str:
        try:
            if payment.kind == Kind.REWARD:
                market.approve(submission, was_rejected=status == Status.REJECTED)
            else:
                market.reject(submission, payment.message, payment.category)
        except Refused:
            # The service may have approved it by itself, a moment before we did.
            if not _is_at_service(market, payment):
                raise
        return State.DONE

    _call(market, [payment], action)


def _pay_bonuses(market: Market, payments: Sequence[Payment]) -> None:
    unpaid = []
    for payment in payments:
        try:
            # This also catches what a restored backup has forgotten, or was paid on their site.
            if _is_at_service(market, payment):
                _move(market, [payment], State.DONE, f"{market.title} had paid this already.")
            else:
                unpaid.append(payment)
        except Refused as error:
            _move(market, [payment], State.FAILED, str(error))
    if unpaid:
        _call(market, unpaid, market.prepare_bonuses(_submission(unpaid[0]).listing, unpaid))


def _send(market: Market, ids: Sequence[int]) -> None:
    payments = list(_payments(market, State.RECORDED).filter(id__in=ids))
    try:
        if payments and payments[0].kind in GOALS:
            _review(market, payments[0])
        else:
            _pay_bonuses(market, payments)
    except Refused as error:
        if unmade := [payment for payment in payments if payment.state in UNFINISHED]:
            _move(market, unmade, State.FAILED, str(error))


def _batches(market: Market) -> list[list[int]]:
    """Reviews come first, since a bonus may need its work to be approved."""
    reviews, bonuses = [], defaultdict(list)
    recorded = _payments(market, State.RECORDED)
    for number, kind, listing in recorded.values_list("id", "kind", "submission__listing"):
        if kind in GOALS:
            reviews.append([number])
        else:
            bonuses[listing].append(number)
    size = market.bonuses_a_call
    return reviews + [list(batch) for ids in bonuses.values() for batch in batched(ids, size)]


def send(market: Market, progress: Progress | None = None) -> None:
    """Safe to repeat, and to run in several processes at once."""
    reconcile(market)
    tried: set[int] = set()
    failures, last_failure = 0, None
    # More may be recorded while these go out.
    while batches := [ids for ids in _batches(market) if not tried.issuperset(ids)]:
        for done, ids in enumerate(batches, 1):
            tried.update(ids)
            try:
                patiently(partial(_send, market, ids))
                failures = 0
            except ServiceError as error:
                failures, last_failure = failures + 1, error
                if isinstance(error, Unavailable) or failures == MAX_FAILURES_IN_A_ROW:
                    raise
            if progress:
                progress(done, len(batches))
    if tried:
        reconcile(market)
    if last_failure and _payments(market, State.RECORDED, State.UNSURE).exists():
        raise last_failure


def reconcile(market: Market) -> None:
    """Settle what the service's records can settle. Pays nothing."""
    for payment in _payments(market, State.UNSURE, State.ACCEPTED):
        try:
            has_arrived = _is_at_service(market, payment)
        except Refused:
            continue
        if has_arrived:
            _move(market, [payment], State.DONE, f"Confirmed by {market.title}.")
        elif payment.state == State.UNSURE and _can_repeat(market, payment):
            _move(market, [payment], State.RECORDED, f"{market.title} has no record of it.")


def _has_waited(payment: Payment, wait: timedelta) -> bool:
    return not payment.sent_at or timezone.now() - payment.sent_at >= wait


def _can_repeat(market: Market, payment: Payment) -> bool:
    if payment.kind in GOALS:
        return True
    return market.repeats_bonuses_safely and _has_waited(payment, RESEND_AFTER)


def resolve(study: Study, who: str, paid: bool, actor: str) -> str:
    """Take the experimenter's word about a bonus that the service's records do not show."""
    market = market_of(study)
    (payee,) = payees.pick(market, [who])
    in_doubt = _payments(market, State.UNSURE, State.ACCEPTED)
    payment = in_doubt.filter(payee=payee.key, kind__in=BONUSES).first()
    if not payment:
        raise EarmarkError(f"{payee.name} has no bonus in doubt.")
    if paid:
        state, note = State.DONE, "Marked as paid."
    elif _is_at_service(market, payment):
        state, note = State.DONE, f"{market.title} shows that it was paid after all."
    elif _has_waited(payment, GIVE_UP_AFTER):
        state, note = State.FAILED, "Marked as not paid. It can be ordered again."
    else:
        minutes = GIVE_UP_AFTER.seconds // 60
        raise EarmarkError(f"It may still be on its way. Wait until {minutes} minutes have passed.")
    if not _move(market, [payment], state, note, actor):
        raise EarmarkError("This payment has just changed. Look at it again.")
    return note
