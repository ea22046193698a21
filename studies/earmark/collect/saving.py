"""Stores answers and drafts: each once, in order, and never over newer work."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

from django.utils import timezone
from pydantic import ConfigDict, Field, with_config
from pydantic_core import to_json

from earmark.base import Json
from earmark.collect import allocation, browsers, statements
from earmark.collect.flow import Screen, Visit, screens_before_place
from earmark.collect.models import LogBatch, Participant, Response
from earmark.collect.screens import SCREEN_KINDS
from earmark.collect.screens.base import Verdict
from earmark.collect.state import is_under_way, state_of
from earmark.db import commits
from earmark.http import limits
from earmark.http.api import Body, Identifier, Refusal, Seconds

Progress, Standing = Participant.Progress, Participant.Standing

MAX_LOG_EVENTS = 2000
MAX_LOG_BYTES = 20_000_000


@with_config(ConfigDict(extra="allow", strict=True))
class LogEvent(TypedDict):
    page: Identifier
    n: int
    t: Seconds
    type: Identifier
    start: NotRequired[float | None]
    end: NotRequired[float | None]


class TurnRequest(Body):
    page: Identifier
    base: int = Field(0, ge=0)
    elapsed: Seconds
    log: list[LogEvent] = Field([], max_length=MAX_LOG_EVENTS)


class AnswerRequest(TurnRequest):
    key: Identifier
    answer: Json


class DraftRequest(TurnRequest):
    revision: int = Field(ge=1)
    answer: Any = None


class Overtaken(Exception):
    """Another request changed this person first."""


def save_answer(visit: Visit, turn: int, given: AnswerRequest) -> None:
    def attempt() -> None:
        person = visit.person
        if turn < person.turn and person.responses.filter(turn=turn, key=given.key).exists():
            return
        # A refused answer is somebody's work too, so the log keeps it.
        refused = {"page": given.key, "n": 0, "t": given.elapsed, "type": "refused_answer"}
        _check_current(visit, turn, given, [*given.log, refused | {"answer": given.answer}])
        screen = visit.screens[person.cursor]
        verdict = SCREEN_KINDS[screen.kind].judge(visit, screen, given.answer, given.elapsed)
        _store(visit, screen, given, verdict)

    _until_not_overtaken(visit, attempt)


def save_draft(visit: Visit, turn: int, given: DraftRequest) -> int:
    limits.SIDE_WRITES.spend(visit.person.id)

    def attempt() -> None:
        _check_current(visit, turn, given, list(given.log))
        _store_draft(visit, given)

    _until_not_overtaken(visit, attempt)
    return visit.person.draft_revision


@commits.atomic
def _store_draft(visit: Visit, given: DraftRequest) -> None:
    person, row = visit.person, _unchanged(visit.person)
    changes = _come_back(person, row) | _claim(visit)
    # This page's earlier drafts may arrive after its later ones.
    if person.draft_page != given.page or given.revision > person.draft_revision:
        changes["draft"] = browsers.with_draft(visit, given.elapsed, given.answer)
        changes["draft_page"] = given.page
        changes["draft_revision"] = max(given.revision, person.draft_revision + 1)
    log, changes["log_bytes"] = _within_limit(person, given.log)
    _update(person, row, changes)
    if log:
        statements.insert(LogBatch(participant_id=person.id, turn=person.turn, events=log))


def _claim(visit: Visit) -> Json:
    """The first browser to give any work is the one that may withdraw it."""
    person = visit.person
    if person.turn or person.draft_revision or not visit.browser:
        return {}
    # Such a screen has been open to browser 0 from the start.
    is_begun = SCREEN_KINDS[visit.screens[0].kind].shows_own_work(visit)
    return {} if is_begun else {"first_browser": visit.browser}


def _until_not_overtaken(visit: Visit, attempt: Callable[[], None]) -> None:
    for _ in range(10):
        try:
            return attempt()
        except Overtaken:
            visit.person.refresh_from_db()
            visit.lay_out()
    raise Refusal("busy", "Too many requests at once. Try again.", 429)


def _check_current(visit: Visit, turn: int, given: TurnRequest, log: list[Any]) -> None:
    person = visit.person
    if turn > person.turn:
        code, detail = "out_of_order", f"Turn {person.turn} ({person.step}) comes before {turn}."
    elif turn < person.turn or not is_under_way(person):
        code, detail = "answered", f"Turn {turn} is already over."
    elif person.draft_page != given.page and given.base < person.draft_revision:
        code, detail = "stale", "Another tab has newer work on this screen."
    else:
        return
    if log and turn <= person.turn:
        limits.SIDE_WRITES.spend(person.id)
        _store_log(person, turn, log)
    raise Refusal(code, detail, state=state_of(visit))


@commits.atomic
def _store_log(person: Participant, turn: int, log: list[Any]) -> None:
    log, log_bytes = _within_limit(person, log)
    still_here = Participant.objects.filter(id=person.id).exclude(
        progress__in=[Progress.WITHDRAWN, Progress.DECLINED]
    )
    if log and still_here.update(log_bytes=log_bytes):
        LogBatch.objects.create(participant=person, turn=turn, events=log)


def _within_limit(person: Participant, log: list[Any]) -> tuple[list[Any], int]:
    """What to keep of a log, and the person's new total. A full log never costs an answer."""
    if not log or person.log_bytes > MAX_LOG_BYTES:
        return [], person.log_bytes
    total = person.log_bytes + len(to_json(log))
    if total > MAX_LOG_BYTES:
        log = [{"page": "server", "n": 0, "t": log[0]["t"], "type": "log_full"}]
    return log, total


def _unchanged(person: Participant) -> Json:
    """Finds the person's row, if it is still as this request read it."""
    names = ("id", "turn", "progress", "standing", "draft_revision", "log_bytes")
    return {name: getattr(person, name) for name in names}


def _update(person: Participant, row: Json, changes: Json) -> None:
    if not statements.update_person(row, changes | {"seen_at": timezone.now()}):
        raise Overtaken
    for name, value in changes.items():
        setattr(person, name, value)


def _lock(person: Participant, row: Json) -> str:
    state = allocation.lock(person.study_id)
    _update(person, row, {})
    return state


def _come_back(person: Participant, row: Json) -> Json:
    if person.standing != Standing.LAPSED:
        return {}
    _lock(person, row)
    allocation.readmit(person)
    return {"standing": person.standing, "reason": person.reason}


def _store(visit: Visit, screen: Screen, given: AnswerRequest, verdict: Verdict) -> None:
    person, row = visit.person, _unchanged(visit.person)
    log, log_bytes = _within_limit(person, given.log)
    # The answer ends every draft, and another browser's is not this one's to erase.
    log = log + [
        {"page": given.key, "n": n, "t": given.elapsed, "type": "unused_draft", "answer": draft}
        for n, draft in enumerate(browsers.others_drafts(visit), 1)
    ]
    response = Response(
        participant_id=person.id,
        turn=person.turn,
        key=given.key,
        kind=screen.kind,
        step=screen.step_name,
        attempt=person.attempt,
        block=screen.block,
        role=screen.role,
        stimulus=screen.stimulus,
        position=screen.position,
        seconds=given.elapsed,
        answer=verdict.answer,
        log=log,
    )
    needs_place = not (person.plan or verdict.ending)
    needs_place &= person.cursor + 1 >= screens_before_place(visit.study.design)

    def write() -> None:
        state = _lock(person, row) if needs_place or verdict.ending else ""
        changes = _come_back(person, row)
        if needs_place:
            allocation.give_place(person, allocation.free_place(visit.study, person.mode, state))
            visit.lay_out()
            changes = {n: getattr(person, n) for n in ("place_id", "plan", "standing", "reason")}
        _update(person, row, changes | {"log_bytes": log_bytes} | _advance(visit, screen, verdict))
        response.answer = SCREEN_KINDS[screen.kind].complete(visit, response)
        statements.insert(response)
        if verdict.ending:
            allocation.release(person, Standing.RELEASED, verdict.reason)

    try:
        commits.run(write)
    except Refusal as no_room:
        statements.update_person(row, {"reason": no_room.code})
        raise


def _advance(visit: Visit, screen: Screen, verdict: Verdict) -> Json:
    person = visit.person
    changes: Json = {"turn": person.turn + 1, "last_browser": visit.browser} | _claim(visit)
    if person.draft_revision:
        changes |= {"draft": None, "draft_page": "", "draft_revision": 0}
    cursor = person.cursor + 1
    if verdict.again:
        return changes | {"cursor": screen.start, "attempt": person.attempt + 1}
    if verdict.ending:
        return changes | {"progress": verdict.ending, "finished_at": timezone.now()}
    changes["cursor"] = cursor
    if cursor == len(visit.screens):
        return changes | {"progress": Progress.COMPLETED, "finished_at": timezone.now()}
    if visit.screens[cursor].start != screen.start:
        changes |= {"attempt": 1, "step": visit.screens[cursor].step_name}
    return changes
