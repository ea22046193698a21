"""Quotes payments and records them. `sending` takes recorded payments to the service."""

from decimal import Decimal
from typing import Literal, get_args

from django.db import transaction
from pydantic import Field

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.http.api import Body
from earmark.recruit import audit, payees, quotes
from earmark.recruit.budget import OWED, ZERO, Budget, typed_amount
from earmark.recruit.models import BONUSES, OVERRIDE, UNFINISHED, Payment
from earmark.recruit.payees import Payee
from earmark.recruit.quotes import Line, Quote, Skipped
from earmark.recruit.services import market_of, recruiter_of
from earmark.recruit.services.base import Market, Status

Category = Literal["FAILED_CHECK", "LOW_EFFORT", "NO_DATA", "OTHER"]
CATEGORIES = get_args(Category)
THANKS = "Thank you for your careful work."
NOUNS = {"reward": "reward", "rejection": "rejection", "bonus": "bonus", "extra": "extra payment"}


class Order(Body):
    """With no `people`, a reward or a bonus goes to everyone to whom it is plainly due."""

    kind: Literal["reward", "rejection", "bonus", "extra"]
    people: list[str] = Field([], max_length=100_000)
    amount: str = Field("", max_length=30, description="Of an `extra`, for each person: `1.50`.")
    message: str = Field("", max_length=2000, pattern=r"^[^\x00]*$")
    category: Category = "OTHER"


class _Pricing:
    """What an order comes to at this moment."""

    def __init__(self, study: Study, order: Order) -> None:
        self.study, self.order = study, order
        self.recruiter = recruiter_of(study)
        self.by_hand = payees.is_by_hand(self.recruiter)
        if not self.by_hand:
            market_of(study)
        self.budget = Budget(self.recruiter)
        self.message = order.message.strip() or (THANKS if order.kind in BONUSES else "")
        self.extra = self._check()
        self.listings = {listing.id: listing for listing in study.listings.all()}
        self.payees: list[Payee] = []
        self.lines: list[Line] = []
        self.skipped: list[Skipped] = []
        chosen = payees.pick(self.recruiter, order.people) if order.people else self._due()
        self.scores = payees.scores(self.recruiter, chosen) if order.kind == "bonus" else {}
        for payee in chosen:
            self._add(payee)

    def _check(self) -> Decimal:
        """Give the amount of an extra payment."""
        order, recruiter, terms = self.order, self.recruiter, self.recruiter.terms
        if order.kind in ("rejection", "extra") and not order.people:
            raise EarmarkError(f"Choose the people for this {NOUNS[order.kind]}.")
        amount = ZERO
        if order.kind == "extra" or order.amount:
            amount = typed_amount(order.amount, "The amount")
            if order.kind != "extra" or not amount:
                raise EarmarkError("An extra payment, and no other, takes an amount above 0.")
        if order.kind == "rejection":
            lengths = (
                recruiter.rejection_length if isinstance(recruiter, Market) else range(1, 2001)
            )
            if len(self.message) not in lengths:
                raise EarmarkError(
                    f"A rejection needs a message of {lengths[0]} to {lengths[-1]} characters, "
                    f"and this one has {len(self.message)}."
                )
        if order.kind == "reward" and not terms.reward:
            raise EarmarkError("The study file sets no `reward`. Make an extra payment instead.")
        if order.kind == "bonus" and not terms.bonus:
            raise EarmarkError("The study file sets no `bonus`. Make an extra payment instead.")
        return amount

    def _due(self) -> list[Payee]:
        everyone = payees.everyone(self.recruiter)
        if self.order.kind == "reward":
            judged = [(a, payees.entitlement(a, self.by_hand)) for a in everyone]
            self.skipped += [Skipped(a.name, doubt) for a, (_, doubt) in judged if doubt]
            return [payee for payee, (due, _) in judged if due]
        return [
            payee
            for payee in everyone
            if payee.status in ("completed", "surplus")
            and "bonus" not in payee.states
            and ("reward" in payee.states or not payee.is_decided)
            and (self.by_hand or payee.service_status in (Status.SUBMITTED, Status.APPROVED))
        ]

    def _add(self, payee: Payee) -> None:
        amount, score = self.extra, self.scores.get(payee.person_id or 0)
        if self.order.kind == "reward":
            amount = self.recruiter.reward(self.listings.get(payee.listing_id or 0))
        reason = self._hindrance(payee)
        if self.order.kind == "bonus" and self.recruiter.terms.bonus and not reason:
            if score is None or not payee.finished:
                reason = "Has no final score."
            elif not (amount := self.recruiter.terms.bonus.for_score(score)):
                reason = f"A score of {score:.2f} earns no bonus."
        if reason:
            self.skipped.append(Skipped(payee.name, reason))
            return
        self.payees.append(payee)
        fee = self.budget.fee(amount)
        self.lines.append(Line(payee.name, payee.key, payee.status, amount, fee, score))

    def _hindrance(self, payee: Payee) -> str:
        kind, states = self.order.kind, payee.states
        if kind in states:
            return f"Already has this {NOUNS[kind]}."
        if kind == "rejection" and "reward" in states:
            return "Already has the reward."
        # Two bonuses on their way to one person could not be told apart at the service.
        rivals = BONUSES if kind in BONUSES else payees.DECISIONS
        if any(states.get(rival) in UNFINISHED for rival in rivals):
            return "An earlier order for this person is not confirmed yet."
        if not self.by_hand and payee.service_status in ("", Status.ACTIVE):
            return f"{self.recruiter.title} has no finished submission for them yet."
        if kind == "reward" and payee.service_status == Status.SCREENED_OUT:
            return "The service pays those who are screened out."
        return ""

    @property
    def facts(self) -> str:
        # With the failures counted, an old confirmation cannot bring a failed payment back.
        failures = self.study.payments.filter(state=Payment.State.FAILED, kind=self.order.kind)
        keys = {line.payee for line in self.lines}
        failed = sum(key in keys for key in failures.values_list("payee", flat=True))
        overridden = ["rejection" in payee.states for payee in self.payees]
        amounts = [(line.payee, line.amount, line.fee) for line in self.lines]
        return quotes.fingerprint(amounts, failed, overridden)

    def quote(self) -> Quote:
        order, currency = self.order, self.recruiter.terms.currency
        amount = sum((line.amount for line in self.lines), ZERO)
        fees = sum((line.fee for line in self.lines), ZERO)
        left = self.budget.position().left
        if left is not None:
            # A reward that was promised is in the budget already.
            left -= sum(
                line.amount + line.fee
                for line, payee in zip(self.lines, self.payees, strict=True)
                if not (order.kind == "reward" and payee.service_status in OWED)
            )
        obstacle = quotes.over_budget(left, currency) if amount else ""
        if not self.lines:
            obstacle = f"There is nobody to give this {NOUNS[order.kind]} to."
        # Pinned to these people, so that whoever finishes meanwhile changes nothing.
        pinned = order.model_dump() | {"people": [line.payee for line in self.lines]}
        people = "1 person" if len(self.lines) == 1 else f"{len(self.lines)} people"
        return Quote(
            summary=f"{NOUNS[order.kind].capitalize()} for {people}",
            currency=currency,
            amount=amount,
            fees=fees,
            total=amount + fees,
            left_after=left,
            obstacle=obstacle,
            confirmation="" if obstacle else quotes.seal(self.study, "pay", pinned, self.facts),
            notes=self._notes(),
            lines=self.lines,
            skipped=self.skipped,
        )

    def _notes(self) -> list[str]:
        kind, notes = self.order.kind, []
        if self.by_hand and kind != "rejection":
            notes.append("Earmark only records this. You hand over the money yourself.")
        if kind == "rejection" and any(a.status == "completed" for a in self.payees):
            notes.append("Rejected people stay in the analysis until you exclude them.")
        if kind == "reward" and any("rejection" in a.states for a in self.payees):
            notes.append("This overturns a rejection.")
        if self.message and not self.by_hand and kind == "rejection":
            notes.append(f"They will read: “{self.message}”")
        return notes

    def payments(self) -> list[Payment]:
        kind = self.order.kind

        def category(payee: Payee) -> str:
            if kind == "rejection":
                return self.order.category
            return OVERRIDE if kind == "reward" and "rejection" in payee.states else ""

        return [
            Payment(
                study=self.study,
                participant_id=payee.person_id,
                submission_id=payee.submission_id,
                payee=payee.key,
                kind=kind,
                state=Payment.State.DONE if self.by_hand else Payment.State.RECORDED,
                amount=line.amount,
                fee=line.fee,
                message=self.message,
                category=category(payee),
            )
            for payee, line in zip(self.payees, self.lines, strict=True)
        ]


def quote(study: Study, order: Order) -> Quote:
    """Changes nothing, and calls no service."""
    return _Pricing(study, order).quote()


@transaction.atomic
def confirm(study: Study, confirmation: str, actor: str) -> Quote:
    """Record the payments of a quote, if they would still come to just the same."""
    order, facts = quotes.unseal(study, "pay", confirmation)
    allocation.lock(study.id)
    pricing = _Pricing(study, Order.model_validate(order))
    confirmed = pricing.quote()
    quotes.check_unchanged(facts, pricing.facts, confirmed)
    payments = Payment.objects.bulk_create(pricing.payments(), batch_size=500)
    money = pricing.recruiter.money
    audit.note(study, actor, "confirmed", f"{confirmed.summary}: {money(confirmed.total)} in all")
    action = "recorded by hand" if pricing.by_hand else "recorded"
    audit.note_each(study, actor, action, map(str, payments))
    return confirmed
