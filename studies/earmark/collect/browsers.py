"""What each of a person's browsers may see and erase.

Where the id in a link can be guessed, a second browser may be the person's or a stranger's, and
nothing tells which. So each has a number, sees only the work that it gave, and may carry on. Only
the one that gave the first work may withdraw. A person's browsers are otherwise all number 0.
"""

from typing import Any

from earmark.collect.flow import Visit
from earmark.collect.models import Participant
from earmark.http.api import Refusal

MOST_BROWSERS = 10


def is_first(visit: Visit) -> bool:
    return visit.browser == visit.person.first_browser


def require_first(visit: Visit) -> None:
    if not is_first(visit):
        detail = "This can be done only from the browser in which the study was begun."
        raise Refusal("other_browser", detail, 403)


def gave_last_answer(visit: Visit) -> bool:
    return visit.browser == visit.person.last_browser


def drafts_of(person: Participant) -> dict[str, Any]:
    """The unfinished answers to the present screen, by the browser's number."""
    draft = person.draft or {}
    return {"0": draft.get("answer", {}), **draft.get("others", {})}


def with_draft(visit: Visit, elapsed: float, answer: Any) -> dict[str, Any]:
    """The person's `draft` once this browser's is `answer`. They all share one clock."""
    others = drafts_of(visit.person) | {str(visit.browser): answer}
    draft = {"elapsed": elapsed, "answer": others.pop("0")}
    return draft | {"others": others} if others else draft


def own_draft(visit: Visit) -> dict[str, Any] | None:
    person = visit.person
    if not person.draft:
        return None
    answer = drafts_of(person).get(str(visit.browser), {})
    return {"revision": person.draft_revision, "elapsed": person.draft["elapsed"], "answer": answer}


def others_drafts(visit: Visit) -> list[Any]:
    drafts = drafts_of(visit.person)
    return [answer for number, answer in drafts.items() if answer and number != str(visit.browser)]
