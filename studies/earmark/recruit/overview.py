"""What the console, the API and the commands show of recruiting and pay."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from django.core.paginator import Paginator
from django.db.models import Count

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.design.section import unknown
from earmark.recruit import audit, groups, launch, listings, payees, sync
from earmark.recruit.budget import Budget, Position
from earmark.recruit.models import BONUSES, Payment, campaign_of
from earmark.recruit.payees import Payee
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.base import Market
from earmark.recruit.services.lab import Lab
from earmark.recruit.services.prolific import Prolific

PAGE_SIZE = 50
IN_DOUBT = ("unsure", "accepted")


@dataclass(frozen=True)
class ListingRow:
    id: str
    state: str
    places: int


@dataclass
class Recruiting:
    service: str
    recruiter: str
    link: str
    warning: str
    has_api: bool = False
    missing: str = ""
    address_fault: str = ""
    codes: dict[str, str] = field(default_factory=dict)
    listings: list[ListingRow] = field(default_factory=list)
    submissions: dict[str, int] = field(default_factory=dict)
    places_listed: int = 0
    places_needed: int = 0
    synced_at: datetime | None = None
    syncing: bool = False
    problem: str = ""


@dataclass(frozen=True)
class PaymentRow:
    kind: str
    state: str
    amount: Decimal
    fee: Decimal
    note: str


@dataclass(frozen=True)
class PersonRow:
    name: str
    payee: str
    code: str
    worker_id: str
    status: str
    service_status: str
    score: float | None
    due: bool
    bonus_in_doubt: bool
    note: str
    payments: list[PaymentRow]


@dataclass(frozen=True)
class Payments:
    budget: Position
    by_hand: bool
    counts: dict[str, int]
    page: int
    pages: int
    people: list[PersonRow]


@dataclass(frozen=True)
class LogRow:
    at: datetime
    actor: str
    action: str
    detail: str


@dataclass(frozen=True)
class Log:
    page: int
    pages: int
    entries: list[LogRow]


def recruiting(study: Study, site: str = "", *, with_places: bool = True) -> Recruiting:
    """`site` begins the link when EARMARK_URL is not set."""
    market = recruiter_of(study)
    link = site + market.link if market.link.startswith("/") else market.link
    view = Recruiting(market.terms.service, market.title, link, market.warning)
    if not isinstance(market, Market):
        return view
    campaign, job = campaign_of(study.id), sync.latest_job(study)
    view.has_api, view.missing = True, market.missing()
    view.address_fault = launch.address_fault(market)
    view.codes = market.codes() if isinstance(market, Prolific) else {}
    view.listings = [
        ListingRow(str(listing), "publishing" if listing.pending else listing.state, listing.places)
        for listing in market.listings().exclude(remote_id="", pending=False)
    ]
    if with_places:
        counted = study.submissions.values_list("status").annotate(count=Count("id"))
        view.submissions = dict(counted.order_by("status"))
        view.places_listed = sum(listing.places for listing in view.listings)
        view.places_needed = listings.places_needed(market, study)
    view.synced_at, view.syncing = campaign.synced_at, bool(job and job.unfinished)
    view.problem = campaign.problem
    if job and not (campaign.synced_at and campaign.synced_at > job.created_at):
        view.problem = view.problem or job.error
    return view


def payments(
    study: Study,
    group: str = "all",
    find: str = "",
    page: str = "1",
    size: int | None = PAGE_SIZE,
    asker: str | None = None,
) -> Payments:
    """With no `size`, everyone is given, whatever their group.

    With `asker`, worker ids are given, and the audit log says to whom.
    """
    if group not in groups.NAMES:
        raise EarmarkError(unknown("group", group[:30], groups.NAMES))
    recruiter = recruiter_of(study)
    grouped = groups.Groups(recruiter)
    people, without_data = grouped.members(group, find.strip().replace("\0", " "))
    # A search is read once, whole. Of anything else, only the page is read.
    count = (len(people) + len(without_data)) if find else grouped.counts[group]
    shown = Paginator(range(count), size or count or 1).get_page(page)
    start, stop = max(0, shown.start_index() - 1), shown.end_index()
    strays = list(without_data) if grouped.without_data else []
    known = count - len(strays)
    only = list(people[start:stop]), strays[max(0, start - known) : max(0, stop - known)]
    listed = payees.everyone(recruiter, only if size else None)
    if asker and listed:
        audit.note(study, asker, "worker ids shown", f"of {len(listed)} people, with payments")
    scores = payees.scores(recruiter, listed)
    made = study.payments.filter(payee__in=[a.key for a in listed]) if size else study.payments
    latest = _latest(made.order_by("id"))

    def row(payee: Payee) -> PersonRow:
        entitlement = payees.entitlement(payee, grouped.by_hand)
        own = list(latest[payee.key].values())
        troubles = [payment.note for payment in own if payment.state != Payment.State.DONE]
        return PersonRow(
            name=payee.name,
            payee=payee.key,
            code=payee.code if grouped.by_hand and payee.finished else "",
            # In a lab it is the name of a link, which tells nothing of who used it.
            worker_id=payee.worker_id if asker or isinstance(recruiter, Lab) else "",
            status=payee.status,
            service_status=payee.service_status,
            score=scores.get(payee.person_id or 0),
            due=entitlement.due,
            bonus_in_doubt=any(payee.states.get(kind) in IN_DOUBT for kind in BONUSES),
            note=" ".join(filter(None, [entitlement.doubt, *troubles])),
            payments=[PaymentRow(p.kind, p.state, p.amount, p.fee, p.note) for p in own],
        )

    return Payments(
        budget=Budget(recruiter).position(),
        by_hand=grouped.by_hand,
        counts=dict(grouped.counts),
        page=shown.number,
        pages=shown.paginator.num_pages,
        people=[row(payee) for payee in listed],
    )


def _latest(made: Iterable[Payment]) -> dict[str, dict[str, Payment]]:
    """Payee -> kind -> the last order of that kind."""
    latest: dict[str, dict[str, Payment]] = defaultdict(dict)
    for payment in made:
        latest[payment.payee][payment.kind] = payment
    return latest


def outcomes(study: Study, kind: str, keys: Iterable[str]) -> dict[str, list[Payment]]:
    """These people's payments of a kind, by state."""
    latest, by_state = _latest(study.payments.filter(kind=kind).order_by("id")), defaultdict(list)
    for payee in keys:
        by_state[latest[payee][kind].state].append(latest[payee][kind])
    return dict(by_state)


def log(study: Study, page: str = "1") -> Log:
    """Newest first."""
    entries = study.audit_entries.order_by("-id").values_list("at", "actor", "action", "detail")
    shown = Paginator(entries, 2 * PAGE_SIZE).get_page(page)
    return Log(shown.number, shown.paginator.num_pages, [LogRow(*entry) for entry in shown])
