"""A search's labels: stored once each, and read as regions."""

from collections.abc import Sequence

from django.db import transaction
from django.http import Http404

from earmark.base import EarmarkError
from earmark.db import commits
from earmark.http.api import Refusal
from earmark.tasks.regions import END_SLACK
from earmark.tasks.search.models import Label, Session
from earmark.tasks.search.schemas import LabelledRegion, NewLabel

MAX_LABELS = 100_000


def regions_of(session: Session, only: set[str] | None = None) -> list[LabelledRegion]:
    """Each region as it stands, in the order in which they were first labelled."""
    rows = session.labels.filter(stale=False).order_by("id")
    rows = rows if only is None else rows.filter(region__in=only)
    regions: dict[str, LabelledRegion] = {}
    for row in rows.values(*LabelledRegion.model_fields):
        region, before = LabelledRegion(**row), regions.get(row["region"])
        if before and before.verdict == region.verdict:
            region.at = before.at
        regions[region.region] = region
    return list(regions.values())


def targets_of(session: Session) -> list[LabelledRegion]:
    found = (region for region in regions_of(session) if region.verdict == "target")
    return sorted(found, key=lambda region: region.onset)


def hold_open(session: Session) -> None:
    """Lock the search until the transaction ends, unless it can no longer change."""
    held = Session.objects.select_for_update(no_key=True).filter(id=session.id)
    closed = held.values_list("closed", flat=True).first()
    if closed is None:
        raise Http404("This search has been erased.")
    if closed:
        raise Refusal("closed", "This search has been submitted, so it cannot change.")


@transaction.atomic
def close(session: Session) -> list[LabelledRegion]:
    """The targets, which from now on are final."""
    Session.objects.filter(id=session.id).update(closed=True)
    return targets_of(session)


def overruled_among(session: Session, given: Sequence[NewLabel]) -> list[str]:
    """The keys of those that were given without knowing of another answer, and so do not count."""
    stale = session.labels.filter(key__in=[label.key for label in given], stale=True)
    return list(stale.values_list("key", flat=True))


@commits.atomic
def add_labels(session: Session, given: Sequence[NewLabel]) -> list[LabelledRegion]:
    """Store all or none, and give the regions concerned as they then stand."""
    assert session.duration
    for label in given:
        name = f"The region from {label.onset:g} s to {label.offset:g} s"
        if label.onset >= label.offset:
            raise EarmarkError(f"{name} must end after it begins.")
        if label.onset >= session.duration or label.offset > session.duration + END_SLACK:
            raise EarmarkError(f"{name} is outside the recording's {session.duration:g} s.")
    concerned = {label.region for label in given}
    hold_open(session)
    stored = session.labels.filter(key__in=[label.key for label in given])
    seen = set(stored.values_list("key", flat=True))
    latest = {region.region: region.key for region in regions_of(session, concerned)}
    rows = []
    for label in given:
        if label.key in seen:
            continue
        seen.add(label.key)
        row = Label(session=session, **label.model_dump(exclude={"replaces"}))
        row.offset = min(label.offset, session.duration)
        row.stale = label.replaces != latest.get(label.region)
        if not row.stale:
            latest[label.region] = label.key
        rows.append(row)
    if rows and session.labels.count() + len(rows) > MAX_LABELS:
        raise EarmarkError(f"A search holds up to {MAX_LABELS} labels. Start another.")
    Label.objects.bulk_create(rows)
    return regions_of(session, concerned)
