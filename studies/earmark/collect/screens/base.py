"""The shape of every kind of screen."""

from dataclasses import dataclass

from earmark.base import Json
from earmark.collect.flow import Screen, Visit
from earmark.collect.models import Response
from earmark.http.api import Body, validated


@dataclass(frozen=True)
class Verdict:
    answer: Json  # what is stored
    again: bool = False  # go back to the start of the step
    ending: str | None = None  # a Participant.Progress
    reason: str = ""


class ScreenKind:
    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        """The stored files that this screen needs, by their names below the study's prefix."""
        return []

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        """What the browser is told. `urls` leads to each of `media`, and names none of them."""
        return {}

    def shows_own_work(self, visit: Visit) -> bool:
        """Whether `show` leads to anything that the person gave. If so, `{}` must be an answer."""
        return False

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        """Raises EarmarkError for an answer that does not fit. It stores nothing."""
        validated(Body, answer)
        return Verdict({})

    def complete(self, visit: Visit, response: Response) -> Json:
        """The answer as it is stored. This runs in the transaction that stores it."""
        answer: Json = response.answer
        return answer

    def hints(self, visit: Visit, screen: Screen) -> Json:
        """The truth, for simulated people alone: they cannot listen."""
        return {}


def another_try(visit: Visit, answer: Json, tries: int, reason: str) -> Verdict:
    if visit.person.attempt < tries:
        return Verdict(answer, again=True)
    return Verdict(answer, ending="screened_out", reason=reason)
