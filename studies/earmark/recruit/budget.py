"""What a study costs, and the cap that no order may pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, F, QuerySet, Sum

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.design.recruitment import read_amount, to_cent
from earmark.recruit import audit
from earmark.recruit.models import Listing, Payment, Submission, campaign_of, change_campaign
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.base import Market, Recruiter, Status

ZERO = Decimal("0.00")
# A service approves such work by itself in the end, so its reward is as good as spent.
OWED = (Status.ACTIVE, Status.SUBMITTED)


@dataclass(frozen=True)
class Position:
    currency: str
    fee_percent: Decimal
    cap: Decimal | None
    spent: Decimal
    promised: Decimal
    left: Decimal | None


def typed_amount(value: object, what: str) -> Decimal:
    try:
        return read_amount(value)
    except ValueError as error:
        raise EarmarkError(f"{what}: {error}") from None


def _first(*choices: Decimal | None) -> Decimal | None:
    return next((choice for choice in choices if choice is not None), None)


class Budget:
    def __init__(self, recruiter: Recruiter) -> None:
        self.recruiter, self.terms = recruiter, recruiter.terms
        campaign = campaign_of(recruiter.study.id)
        fees = (campaign.fee_percent, self.terms.fee_percent, recruiter.usual_fee_percent)
        self.fee_percent = _first(*fees) or ZERO
        self.cap = _first(campaign.budget, self.terms.budget, self.planned() or None)

    def fee(self, amount: Decimal) -> Decimal:
        if not (amount and self.fee_percent):
            return ZERO
        return max(to_cent(amount * self.fee_percent / 100), self.recruiter.least_fee)

    def with_fee(self, amount: Decimal | None) -> Decimal:
        return amount + self.fee(amount) if amount else ZERO

    def planned(self) -> Decimal:
        """Every place filled once, with the largest bonus, and every paid screen-out."""
        bonus = self.terms.bonus.max if self.terms.bonus else None
        each = self.with_fee(self.terms.reward) + self.with_fee(bonus)
        return each * self.recruiter.study.design.places + self._screen_outs(0)

    def _screen_outs(self, already_paid: int) -> Decimal:
        options = self.terms.prolific
        places = max(0, (options.screen_out_places or 0) - already_paid)
        return self.with_fee(options.screen_out_reward) * places

    def _payments(self) -> QuerySet[Payment]:
        payments = Payment.objects.filter(study_id=self.recruiter.study.id)
        return payments.exclude(state=Payment.State.FAILED)

    def spent(self) -> Decimal:
        """Whatever may have been paid counts."""
        total = self._payments().aggregate(total=Sum(F("amount") + F("fee")))["total"]
        return to_cent(total or ZERO)

    def promised(self, listings: Iterable[Listing] | None = None) -> Decimal:
        """The rewards of places that are on offer, and of work that awaits review."""
        market = self.recruiter
        if not isinstance(market, Market):
            return ZERO
        submissions = Submission.objects.filter(study_id=market.study.id)
        filled, screened_out = Counter[int | None](), 0
        for status, listing_id, count in submissions.values_list("status", "listing").annotate(
            count=Count("id")
        ):
            filled[listing_id] += count if status in market.fills_place else 0
            screened_out += count if status == Status.SCREENED_OUT else 0
        rewarded = self._payments().filter(kind=Payment.Kind.REWARD).exclude(submission=None)
        unpaid = submissions.filter(status__in=OWED).exclude(id__in=rewarded.values("submission"))
        owed = dict(unpaid.values_list("listing").annotate(count=Count("id")))
        total, is_live = ZERO, False
        for listing in market.listings() if listings is None else listings:
            free = max(0, listing.places - filled[listing.pk]) if listing.live else 0
            total += self.with_fee(market.reward(listing)) * (free + owed.get(listing.pk, 0))
            is_live |= listing.live
        return total + (self._screen_outs(screened_out) if is_live else ZERO)

    def position(self) -> Position:
        spent, promised = self.spent(), self.promised()
        left = None if self.cap is None else self.cap - spent - promised
        return Position(self.terms.currency, self.fee_percent, self.cap, spent, promised, left)


@transaction.atomic
def change(study: Study, actor: str, cap: object = None, fee_percent: object = None) -> Position:
    """Set the cap, the service's fee, or both."""
    recruiter = recruiter_of(study)
    allocation.lock(study.id)
    before = Budget(recruiter).position()
    if fee_percent is not None:
        percent = typed_amount(str(fee_percent).strip().removesuffix("%"), "The fee")
        if percent > 100:
            raise EarmarkError(f"The fee is a percentage, from 0 to 100, not {percent}.")
        if percent != before.fee_percent:
            change_campaign(study.id, fee_percent=percent)
            audit.note(study, actor, "fee changed", f"{before.fee_percent}% to {percent}%")
    # The default cap follows the fee, and one that was typed does not.
    if cap is not None and (amount := typed_amount(cap, "The budget")) != Budget(recruiter).cap:
        if amount < (used := before.spent + before.promised):
            raise EarmarkError(
                f"{recruiter.money(used)} is already spent or promised, so the budget cannot be "
                f"{recruiter.money(amount)}."
            )
        change_campaign(study.id, budget=amount)
        was = "none" if before.cap is None else recruiter.money(before.cap)
        audit.note(study, actor, "budget changed", f"{was} to {recruiter.money(amount)}")
    return Budget(recruiter).position()
