"""Asks the engine for suggestions, and stores each round."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from earmark.base import Json
from earmark.http.api import Refusal
from earmark.storage import files
from earmark.tasks.search import engines
from earmark.tasks.search.labelling import hold_open, regions_of
from earmark.tasks.search.models import Round, Session
from earmark.tasks.search.schemas import SearchOutlook, StoredSuggestion
from earmark.tasks.search.switches import Switches
lazy from earmark.search import Search

PER_ROUND = 5
MAX_ROUNDS_AHEAD = 10


def suggestions_of(session: Session) -> list[StoredSuggestion]:
    rounds = session.rounds.order_by("number").values_list("suggestions", flat=True)
    return _as_shown(session, [suggestion for suggestions in rounds for suggestion in suggestions])


def _as_shown(session: Session, stored: list[Json]) -> list[StoredSuggestion]:
    hidden = {} if Switches(**session.switches).confidence else {"confidence": None}
    return [StoredSuggestion(**suggestion | hidden) for suggestion in stored]


@contextmanager
def _taught(session: Session) -> Iterator[tuple[Search, list[tuple[float, float]]]]:
    """An engine that knows every label as it now stands, and the suggestions not yet answered."""
    if not session.method:
        raise Refusal("manual", "This search has no suggestions.")
    regions = [region for region in regions_of(session) if region.verdict != "none"]
    waiting = {s.id: (s.start, s.end) for s in suggestions_of(session)}
    marked = next(((r.onset, r.offset) for r in regions if r.verdict == "target"), None)
    example = files.local_file(session.example) if session.example else marked
    if not example:
        raise Refusal("no_example", "Mark one instance of the sound first.")
    with engines.borrow(session, example) as search:
        for region in regions:
            span = (region.onset, region.offset)
            # What was suggested and then left out of the region counts against the sound.
            heard = waiting.pop(region.region, span)
            search.feedback(heard, [span] if region.verdict == "target" else [])
        yield search, list(waiting.values())


def round_of(session: Session, number: int) -> list[StoredSuggestion]:
    """A round, made the first time that it is asked for. Empty once everything is heard."""
    if stored := session.rounds.filter(number=number).first():
        return _as_shown(session, stored.suggestions)
    if number != (following := session.rounds.count() + 1):
        raise Refusal("out_of_order", f"The next round is {following}, not {number}.")
    if number > session.labels.count() + MAX_ROUNDS_AHEAD:
        raise Refusal("unanswered", "Answer some of the earlier suggestions first.")
    with _taught(session) as (search, waiting):
        made = [
            StoredSuggestion(
                id=f"{number}.{place}",
                start=found.start,
                end=found.end,
                onset=found.event.start,
                offset=found.event.end,
                confidence=found.confidence,
            ).model_dump()
            for place, found in enumerate(search.suggest(PER_ROUND, avoid=waiting), 1)
        ]
    if not made:
        return []
    with transaction.atomic():
        hold_open(session)
        stored, _ = Round.objects.get_or_create(
            session=session, number=number, defaults={"suggestions": made}
        )
    return _as_shown(session, stored.suggestions)


def outlook_of(session: Session) -> SearchOutlook:
    with _taught(session) as (search, _):
        outlook = SearchOutlook.model_validate(search.outlook(), from_attributes=True)
    switches = Switches(**session.switches)
    outlook.stop &= switches.stop_advice
    if not switches.estimate:
        outlook.remaining = outlook.low = outlook.high = None
    return outlook
