"""Quotes payments and records them. `sending` takes recorded payments to the service."""

from decimal import Decimal
from typing import Literal, get_args

from django.db import transaction
from pydantic import ConfigDict, Field

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.http.api import Body
from earmark.recruit import audit, ledger, quotes
from earmark.recruit.budget import OWED, ZERO, Budget, typed_amount
from earmark.recruit.ledger import Account
from earmark.recruit.models import BONUSES, OVERRIDE, UNFINISHED, Payment
from earmark.recruit.quotes import Line, Quote, Skipped
from earmark.recruit.services import market_of, recruiter_of
from earmark.recruit.services.base import Market, Status

Category = Literal["FAILED_CHECK", "LOW_EFFORT", "NO_DATA", "OTHER"]
CATEGORIES = get_args(Category)
THANKS = "Thank you for your careful work."
NOUNS = {"reward": "reward", "rejection": "rejection", "bonus": "bonus", "extra": "extra payment"}


class Order(Body):
    """With no `people`, a reward or a bonus goes to everyone to whom it is plainly due."""

    model_config = ConfigDict(extra="forbid")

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
        self.by_hand = ledger.is_by_hand(self.recruiter)
        if not self.by_hand:
            market_of(study)
        self.budget = Budget(self.recruiter)
        self.message = order.message.strip() or (THANKS if order.kind in BONUSES else "")
        self.extra = self._check()
        self.listings = {listing.id: listing for listing in study.listings.all()}
        self.accounts: list[Account] = []
        self.lines: list[Line] = []
        self.skipped: list[Skipped] = []
        chosen = ledger.pick(self.recruiter, order.people) if order.people else self._due()
        self.scores = ledger.scores(self.recruiter, chosen) if order.kind == "bonus" else {}
        for account in chosen:
            self._add(account)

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

    def _due(self) -> list[Account]:
        everyone = ledger.accounts(self.recruiter)
        if self.order.kind == "reward":
            standings = [(a, ledger.standing(a, self.by_hand)) for a in everyone]
            self.skipped += [Skipped(a.name, doubt) for a, (_, doubt) in standings if doubt]
            return [account for account, (due, _) in standings if due]
        return [
            account
            for account in everyone
            if account.status in ("completed", "surplus")
            and "bonus" not in account.states
            and ("reward" in account.states or not account.is_decided)
            and (self.by_hand or account.service_status in (Status.SUBMITTED, Status.APPROVED))
        ]

    def _add(self, account: Account) -> None:
        amount, score = self.extra, self.scores.get(account.person_id or 0)
        if self.order.kind == "reward":
            amount = self.recruiter.reward(self.listings.get(account.listing_id or 0))
        reason = self._hindrance(account)
        if self.order.kind == "bonus" and self.recruiter.terms.bonus and not reason:
            if score is None or not account.finished:
                reason = "Has no final score."
            elif not (amount := self.recruiter.terms.bonus.for_score(score)):
                reason = f"A score of {score:.2f} earns no bonus."
        if reason:
            self.skipped.append(Skipped(account.name, reason))
            return
        self.accounts.append(account)
        fee = self.budget.fee(amount)
        self.lines.append(Line(account.name, account.payee, account.status, amount, fee, score))

    def _hindrance(self, account: Account) -> str:
        kind, states = self.order.kind, account.states
        if kind in states:
            return f"Already has this {NOUNS[kind]}."
        if kind == "rejection" and "reward" in states:
            return "Already has the reward."
        # Two bonuses on their way to one person could not be told apart at the service.
        rivals = BONUSES if kind in BONUSES else ledger.DECISIONS
        if any(states.get(rival) in UNFINISHED for rival in rivals):
            return "An earlier order for this person is not confirmed yet."
        if not self.by_hand and account.service_status in ("", Status.ACTIVE):
            return f"{self.recruiter.title} has no finished submission for them yet."
        if kind == "reward" and account.service_status == Status.SCREENED_OUT:
            return "The service pays those who are screened out."
        return ""

    @property
    def facts(self) -> str:
        # With the failures counted, an old confirmation cannot bring a failed payment back.
        failures = self.study.payments.filter(state=Payment.State.FAILED, kind=self.order.kind)
        payees = {line.payee for line in self.lines}
        failed = sum(payee in payees for payee in failures.values_list("payee", flat=True))
        overridden = ["rejection" in account.states for account in self.accounts]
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
                for line, account in zip(self.lines, self.accounts, strict=True)
                if not (order.kind == "reward" and account.service_status in OWED)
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
        if kind == "rejection" and any(a.status == "completed" for a in self.accounts):
            notes.append("Rejected people stay in the analysis until you exclude them.")
        if kind == "reward" and any("rejection" in a.states for a in self.accounts):
            notes.append("This overturns a rejection.")
        if self.message and not self.by_hand and kind == "rejection":
            notes.append(f"They will read: “{self.message}”")
        return notes

    def payments(self) -> list[Payment]:
        kind = self.order.kind

        def category(account: Account) -> str:
            if kind == "rejection":
                return self.order.category
            return OVERRIDE if kind == "reward" and "rejection" in account.states else ""

        return [
            Payment(
                study=self.study,
                participant_id=account.person_id,
                submission_id=account.submission_id,
                payee=account.payee,
                kind=kind,
                state=Payment.State.DONE if self.by_hand else Payment.State.RECORDED,
                amount=line.amount,
                fee=line.fee,
                message=self.message,
                category=category(account),
            )
            for account, line in zip(self.accounts, self.lines, strict=True)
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
