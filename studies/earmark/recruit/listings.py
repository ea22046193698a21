"""Puts a study's places on offer at its service, and takes them off again."""

from functools import partial

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.design.recruitment import money, to_cent
from earmark.design.study import MAX_PLACES
from earmark.recruit import audit, launch, quotes
from earmark.recruit.budget import Budget
from earmark.recruit.models import Listing
from earmark.recruit.quotes import Quote
from earmark.recruit.services import market_of
from earmark.recruit.services.base import Market, Refused, Status, patiently

State = Listing.State


def _market(study: Study) -> Market:
    market = market_of(study)
    if Study.objects.values_list("state", flat=True).get(id=study.id) != Study.State.OPEN:
        raise EarmarkError(f"Open {study.name} first, so that those who are sent to it can begin.")
    if fault := launch.address_fault(market):
        raise EarmarkError(fault)
    return market


def places_needed(market: Market, study: Study) -> int:
    """One for each place here, and one for each there that went to somebody who does not count."""
    finished = study.submissions.filter(status__in=market.fills_place).exclude(status=Status.ACTIVE)
    done = Q(participant__progress="completed", participant__standing="counted")
    # Someone who finished and then timed out holds a place here, but none there.
    gone = study.submissions.filter(done, status__in=sorted({*Status} - {*market.fills_place}))
    return max(1, study.places + finished.count() - finished.filter(done).count() - gone.count())


def create_draft(study: Study, actor: str) -> Listing:
    """A listing to look over on the service's own site. It costs nothing until it is published."""
    market = _market(study)
    if market.places_a_listing:
        raise EarmarkError(f"{market.title} has no drafts. Publishing creates the HITs.")
    with transaction.atomic():
        allocation.lock(study.id)
        listing = market.listings().last() or Listing.objects.create(study=study)
    _create(market, listing, actor)
    return listing


def _plan(study: Study, places: int | None) -> tuple[Quote, list[Listing], str]:
    """The quote, the listings as they would be, and the fingerprint of both."""
    market = _market(study)
    budget, listings = Budget(market), list(market.listings())
    listed = sum(listing.places for listing in listings)
    places = max(listed, places_needed(market, study)) if places is None else places
    if not max(listed, 1) <= places <= 2 * MAX_PLACES:
        raise EarmarkError(
            f"Give the total number of places, from {max(listed, 1)} to {2 * MAX_PLACES}, not "
            f"{places}. Published places cannot be taken back, except by closing the study."
        )
    before = budget.position()
    was = [(listing.pk, listing.places, listing.live) for listing in listings]
    added = places - listed
    if size := market.places_a_listing:
        sizes = (min(size, added - start) for start in range(0, added, size))
        listings += [Listing(study=study, places=count) for count in sizes]
    else:
        listings = listings or [Listing(study=study)]
        listings[-1].places += added
    has_room = _with_room(market, study, listings)
    changed = [x for x in has_room if (x.pk, x.places, True) not in was or x.state == State.PAUSED]
    for listing in changed:
        listing.pending = True
    total = budget.promised(listings) - before.promised
    reward = market.reward(listings[-1])
    each = budget.with_fee(reward)
    amount = to_cent(total * reward / each)
    left = None if before.left is None else before.left - total
    obstacle = quotes.over_budget(left, market.terms.currency)
    if not changed:
        obstacle = f"{listed} places are published already. Give a larger total to add some."
    changes = study.audit_entries.filter(action="places confirmed").count()
    facts = quotes.fingerprint(places, listed, total, changes)
    notes = [f"Each place costs {market.money(each)} with the fee. Bonuses come on top."]
    if places > (needed := places_needed(market, study)):
        notes.append(f"The design needs {needed}. People beyond that find the study full.")
    quote = Quote(
        summary=f"Publish {places} places on {market.title}"
        + (f" ({added} new)" if listed else ""),
        currency=market.terms.currency,
        amount=amount,
        fees=total - amount,
        total=total,
        left_after=left,
        obstacle=obstacle,
        confirmation="" if obstacle else quotes.seal(study, "publish", places, facts),
        notes=[*notes, *filter(None, [market.warning])],
    )
    return quote, changed, facts


def _with_room(market: Market, study: Study, listings: list[Listing]) -> list[Listing]:
    taken = study.submissions.filter(status__in=market.fills_place)
    filled = dict(taken.values_list("listing").annotate(count=Count("id")))
    return [listing for listing in listings if listing.places > filled.get(listing.pk, 0)]


def quote(study: Study, places: int | None = None) -> Quote:
    """`places` is the total to have published, so that asking twice adds none twice."""
    return _plan(study, places)[0]


@transaction.atomic
def confirm(study: Study, confirmation: str, actor: str) -> Quote:
    """Record the places of a quote. `update_service` takes them to the service."""
    places, quoted = quotes.unseal(study, "publish", confirmation)
    allocation.lock(study.id)
    confirmed, changed, facts = _plan(study, places)
    quotes.check_unchanged(quoted, facts, confirmed)
    for listing in changed:
        listing.save(update_fields=["places", "pending"] if listing.pk else None)
    detail = f"{confirmed.summary}: {money(confirmed.total, confirmed.currency)}"
    audit.note(study, actor, "places confirmed", detail)
    return confirmed


def _create(market: Market, listing: Listing, actor: str = audit.EARMARK) -> None:
    if not listing.remote_id:
        row = Listing.objects.filter(id=listing.id)
        row.filter(tried_at=None).update(tried_at=timezone.now())
        _name(market, listing, patiently(partial(market.create, listing)), actor)


@transaction.atomic
def _name(market: Market, listing: Listing, remote_id: str, actor: str = audit.EARMARK) -> None:
    """If two processes each made a draft, the first to be named here is the one that counts."""
    if Listing.objects.filter(id=listing.id, remote_id="").update(remote_id=remote_id):
        audit.note(market.study, actor, "listing created", remote_id)
    listing.refresh_from_db(fields=["remote_id"])


def update_service(market: Market, listing: Listing) -> None:
    """Have the service do what was confirmed, and take nobody while the study is not open."""
    state = Study.objects.values_list("state", flat=True).get(id=listing.study_id)
    if state == Study.State.OPEN:
        if listing.pending:
            _offer(market, listing)
        return
    if not listing.remote_id and listing.tried_at and (found := market.find(listing)):
        _name(market, listing, found)
    if not listing.remote_id:
        return
    for_good = state == Study.State.CLOSED
    seen = market.look(listing).state
    if seen == State.ACTIVE or (for_good and seen == State.PAUSED):
        patiently(partial(market.hold, listing, for_good))
        listing.state = State.ENDED if for_good else State.PAUSED
        # The study may have reopened during the call, and then the listing must come back.
        with transaction.atomic():
            reopened = allocation.lock(listing.study_id) == Study.State.OPEN and not for_good
            resume = {"pending": True} if reopened else {}
            Listing.objects.filter(id=listing.id).update(state=listing.state, **resume)
            audit.note(market.study, audit.EARMARK, f"listing {listing.state}", listing.remote_id)


def _offer(market: Market, listing: Listing) -> None:
    as_confirmed = Listing.objects.filter(id=listing.id, places=listing.places, pending=True)
    try:
        _create(market, listing)
        patiently(partial(market.offer, listing))
    except Refused as error:
        # Given up, so that it is not published by surprise once the cause is gone.
        with transaction.atomic():
            as_confirmed.filter(remote_id="").update(pending=False, places=0)
            as_confirmed.update(pending=False)
            audit.note(market.study, audit.EARMARK, "places refused", str(error))
        raise
    with transaction.atomic():
        if as_confirmed.update(pending=False, state=State.ACTIVE):
            detail = f"{listing.remote_id}: {listing.places} places"
            audit.note(market.study, audit.EARMARK, "places published", detail)
    listing.refresh_from_db()
