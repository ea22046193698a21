"""What a participant's browser is told."""

from functools import lru_cache

from django.core import signing
from django.http import Http404
from django.utils.html import format_html

from earmark.base import Json
from earmark.collect import browsers, offered_labels, statements
from earmark.collect.flow import Screen, Visit
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Participant, Study
from earmark.collect.screens import SCREEN_KINDS
from earmark.design.strings import default_strings

Progress, Standing = Participant.Progress, Participant.Standing

NO_EXIT = {"code": None, "redirect": None, "post": None, "next_person": None}


# One person's requests carry the same token, and name the same media, again and again.
@lru_cache(maxsize=8192)
def _signed(text: str, purpose: str) -> str:
    return signing.Signer(salt=f"earmark.{purpose}").sign(text)


@lru_cache(maxsize=8192)
def _verified(signed: str, purpose: str) -> str:
    return signing.Signer(salt=f"earmark.{purpose}").unsign(signed)


def _sign(visit: Visit, purpose: str, *numbers: int) -> str:
    parts = (visit.study.revision, visit.person.pseudonym, *map(str, numbers))
    return _signed(".".join(parts), purpose)


def _unsign(signed: str, purpose: str) -> tuple[Visit, list[int]] | None:
    try:
        revision, pseudonym, *numbers = _verified(signed, purpose).split(".")
        study = frozen_revision(revision)
    except signing.BadSignature, Study.DoesNotExist:
        return None
    person = statements.find(Participant, pseudonym=pseudonym)
    return (Visit(study, person), [int(number) for number in numbers]) if person else None


def token_of(visit: Visit) -> str:
    return _sign(visit, "participant", visit.browser)


def visit_of(token: str) -> Visit | None:
    if not (found := _unsign(token, "participant")):
        return None
    visit, numbers = found
    # A page that has stayed open through an upgrade has a token with no number.
    visit.browser = numbers[0] if numbers else 0
    return visit


def _media_urls(visit: Visit, cursor: int, attempt: int) -> list[str]:
    """These tell nothing of the files behind them, and work for this person alone."""
    screen = visit.screens[cursor]
    count = len(SCREEN_KINDS[screen.kind].media(visit, screen, attempt))
    ticket = _sign(visit, "media", cursor, attempt) if count else ""
    return [f"/api/media/{ticket}/{part}" for part in range(count)]


def media_screen(ticket: str, part: int) -> tuple[Visit, Screen, str]:
    """Whose a media URL is and for which screen, and its file's name in the study's folder."""
    found = _unsign(ticket, "media")
    if not found or not is_under_way(found[0].person):
        raise Http404
    visit, (cursor, attempt) = found
    screen = visit.screens[cursor]
    names = SCREEN_KINDS[screen.kind].media(visit, screen, attempt)
    if part >= len(names):
        raise Http404
    return visit, screen, names[part]


def media_name(ticket: str, part: int) -> str:
    visit, _, name = media_screen(ticket, part)
    return f"{visit.study.prefix}/{name}"


def _labels_url(visit: Visit, cursor: int) -> str | None:
    """The same on each of a person's screens that offer the same labels."""
    number = offered_labels.number_for(visit, visit.screens[cursor])
    return None if number is None else f"/api/media/{_sign(visit, 'labels', number)}/labels/"


def label_list(ticket: str) -> tuple[Frozen, int]:
    found = _unsign(ticket, "labels")
    if not found or not is_under_way(found[0].person):
        raise Http404
    visit, (number,) = found
    return visit.study, number


def is_under_way(person: Participant) -> bool:
    return person.progress == Progress.ACTIVE and person.standing != Standing.EXCLUDED


def _kept_for_another_browser(visit: Visit) -> Json:
    words = default_strings() | visit.study.design.strings
    title, body = words["other_browser_title"], words["other_browser_body"]
    return {"kind": "instructions", "html": format_html("<h1>{}</h1><p>{}</p>", title, body)}


def state_of(visit: Visit) -> Json:
    person = visit.person
    state: Json = {
        "status": person.progress,
        "mode": person.mode,
        "synthetic": visit.study.about["synthetic"],
        "turn": person.turn,
        "progress": {"done": min(person.cursor, len(visit.screens)), "total": len(visit.screens)},
        "screen": None,
        "upcoming": [],
        "draft": browsers.own_draft(visit),
        "began_elsewhere": person.turn > 0 and not browsers.is_first(visit),
        "can_withdraw": person.turn > 0
        and browsers.is_first(visit)
        and person.progress not in (Progress.DECLINED, Progress.WITHDRAWN),
        "ending": None,
    }
    if not is_under_way(person):
        status = "removed" if person.progress == Progress.ACTIVE else person.progress
        code = {"code": person.code} if status == Progress.COMPLETED else {}
        return state | {"status": status, "ending": NO_EXIT | code | person.exits.get(status, {})}
    screen = visit.screens[person.cursor]
    kind = SCREEN_KINDS[screen.kind]
    labels_url = _labels_url(visit, person.cursor)
    if kind.shows_own_work(visit) and not browsers.gave_last_answer(visit):
        state["screen"] = _kept_for_another_browser(visit)
    else:
        urls = _media_urls(visit, person.cursor, person.attempt)
        state["screen"] = {"kind": screen.kind, **kind.show(visit, screen, urls)}
        if labels_url:
            offered_labels.refer_to(labels_url, state["screen"])
    if person.plan and person.cursor + 1 < len(visit.screens):
        same_step = visit.screens[person.cursor + 1].start == screen.start
        state["upcoming"] = _media_urls(
            visit, person.cursor + 1, person.attempt if same_step else 1
        )
        if (coming := _labels_url(visit, person.cursor + 1)) not in (None, labels_url):
            state["upcoming"].append(coming)
    if person.simulated:
        state["hints"] = kind.hints(visit, screen)
    return state
