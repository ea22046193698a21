"""Lets a person in, or back in."""

import hashlib
import random
from dataclasses import dataclass, field
from typing import Any

from django.core import signing
from django.utils.crypto import salted_hmac

from earmark.collect import allocation, statements
from earmark.collect.browsers import MOST_BROWSERS
from earmark.collect.flow import Visit, screens_before_place
from earmark.collect.frozen import Frozen
from earmark.collect.models import BrowserKey, Mode, Participant, Place, Study
from earmark.db import commits
from earmark.design.counterbalancing import Plan
from earmark.http.api import Refusal

PASS = "pass"
PASS_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class Arrival:
    """Who a recruiter says this is."""

    service: str = "link"
    worker_id: str = ""
    reference: str = ""
    exits: dict[str, dict[str, Any]] = field(default_factory=dict)
    mode: str = Mode.LIVE
    simulated: bool = False
    cell: int = 0  # which of the design's cells a preview shows
    guessable: bool = False  # whether a stranger could arrive with the same id


def make_pass(study: Study, mode: str, *, simulated: bool = False, cell: int = 0) -> str:
    """The `pass` parameter of a link that leads into a rehearsal or a preview."""
    return signing.dumps([mode, simulated, cell], salt=f"earmark.pass.{study.revision}")


def read_pass(study: Frozen, signed: str) -> Arrival:
    try:
        salt = f"earmark.pass.{study.revision}"
        mode, simulated, cell = signing.loads(signed, salt=salt, max_age=PASS_SECONDS)
    except signing.BadSignature:
        raise Refusal("bad_link", "This link is out of date, or for another site.") from None
    return Arrival(service=mode, mode=mode, simulated=simulated, cell=cell)


def is_simulated(study: Frozen, params: dict[str, str]) -> bool:
    return bool(params.get(PASS)) and read_pass(study, params[PASS]).simulated


def _digest(study: Frozen, key: str) -> str:
    return hashlib.sha256(f"{study.revision} {key}".encode()).hexdigest()


def returning(study: Frozen, key: str) -> Visit | None:
    """The person whom this browser's key was first given to."""
    known = statements.find(BrowserKey, digest=_digest(study, key))
    return Visit(study, known.participant, known.browser) if known else None


def already_took_part() -> Refusal:
    return Refusal("already_took_part", "You have already taken part in this study.")


def identity_of(study: Frozen, service: str, worker_id: str) -> str:
    # Keyed by the study, not the site, so that it still holds when a study moves.
    text = f"{service} {worker_id.casefold()}"
    return salted_hmac("identity", text, study.about["salt"], algorithm="sha256").hexdigest()


@commits.atomic
def admit(study: Frozen, key: str, arrival: Arrival) -> Visit:
    state = allocation.lock(study.id)
    # Two requests with one key may have arrived together.
    if visit := returning(study, key):
        return visit
    digest = _digest(study, key)
    identity = identity_of(study, arrival.service, arrival.worker_id or digest)
    person = statements.find(Participant, study_id=study.id, mode=arrival.mode, identity=identity)
    if person:
        browser = person.keys.count() if arrival.guessable else 0
        if person.reference != arrival.reference or browser >= MOST_BROWSERS:
            raise already_took_part()
        visit = Visit(study, person, browser)
    else:
        visit = _newcomer(study, identity, arrival, state)
    statements.insert(BrowserKey(digest=digest, participant=visit.person, browser=visit.browser))
    return visit


def _newcomer(study: Frozen, identity: str, arrival: Arrival, state: str) -> Visit:
    person = Participant(
        study_id=study.id,
        identity=identity,
        mode=arrival.mode,
        simulated=arrival.simulated,
        service=arrival.service,
        worker_id=arrival.worker_id,
        reference=arrival.reference,
        exits=arrival.exits,
    )
    if arrival.mode == Mode.PREVIEW:
        person.plan = _preview_plan(study, arrival.cell)
    else:
        # Asked now, so that nobody reads a consent form for a study that has no room.
        place = allocation.free_place(study, arrival.mode, state)
        if not screens_before_place(study.design):
            allocation.give_place(person, place)
    visit = Visit(study, person)
    person.step = visit.screens[0].step_name
    person.save()
    return visit


def _preview_plan(study: Frozen, cell: int) -> Plan:
    cells = study.design.cells()
    lap = random.randrange(study.design.participants_per_cell) * len(cells)
    places = Place.objects.filter(
        study_id=study.id, mode=Mode.LIVE, number__range=(lap, lap + len(cells) - 1)
    )
    plan: Plan = next(place.plan for place in places if place.plan["cell"] == cells[cell])
    return plan
