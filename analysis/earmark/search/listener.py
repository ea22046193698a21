"""A simulated listener who never errs: the least listening that a search method allows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from earmark.search.search import Search
from earmark.search.spans import Span, Suggestion

SHORTEST_LISTEN = 1.0
NOTICED_OVERLAP = 0.2


class Step(NamedTuple):
    """One suggestion heard: the targets new in it, and the seconds heard so far."""

    suggestion: Suggestion
    found: list[Span]
    heard: float


def noticed(heard: tuple[float, float], events: Iterable[tuple[float, float]]) -> list[Span]:
    """The events that `heard` overlaps by 0.2 s or by half their length."""
    spans = (Span(*event) for event in events)
    return [e for e in spans if e.overlap(Span(*heard)) >= min(NOTICED_OVERLAP, e.length / 2)]


def rounds(
    search: Search, events: Iterable[tuple[float, float]], per_round: int = 5
) -> Iterator[list[Step]]:
    """Answer the search's suggestions truthfully, a round at a time, until it has no more.

    A suggestion costs at least a second, plus the parts of its new targets that lie outside it.
    """
    truth, heard = list(events), 0.0
    found: set[Span] = set()
    while suggestions := search.suggest(per_round):
        steps = []
        for suggestion in suggestions:
            span = Span(suggestion.start, suggestion.end)
            hits = noticed(span, truth)
            new = [event for event in hits if event not in found]
            found.update(new)
            heard += max(span.length, SHORTEST_LISTEN)
            heard += sum(event.length - event.overlap(span) for event in new)
            search.feedback(span, hits)
            steps.append(Step(suggestion, new, heard))
        yield steps


def oracle_curve(
    search: Search, events: Iterable[tuple[float, float]], per_round: int = 5
) -> list[float]:
    """Seconds heard when each target was found; shorter than `events` if some never are."""
    truth = set(events)
    curve: list[float] = []
    if truth:
        for steps in rounds(search, sorted(truth), per_round):
            curve += [step.heard for step in steps for _ in step.found]
            if len(curve) == len(truth):
                break
    return curve
