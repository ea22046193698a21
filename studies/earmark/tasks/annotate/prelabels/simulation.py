"""How pre-labels anchor a simulated person. The effects are made up, for a rehearsal to find."""

from collections.abc import Callable

from earmark.analysis.prelabel_errors import FALSE_ALARM, MISS, SHIFT, distance, overlap
from earmark.base import Json
from earmark.tasks.annotate.boxes import BAND
from earmark.tasks.simulated import SimulatedPerson

# The chance that an error is let through for no other reason than the pre-labels.
TRUSTED = {MISS: 0.4, FALSE_ALARM: 0.3, SHIFT: 0.6}
# The chance of adjusting a pre-label that is right.
FUSSY = 0.08
# As shares of the time that it takes to mark a region from nothing.
TO_CHECK, TO_DELETE, TO_ADJUST = 0.35, 0.2, 0.6
CLOSE_SECONDS, FURTHEST_SECONDS = 0.15, 1.0

Action = tuple[str, Json, float]
"""What is logged (`keep` is not), the region as that leaves it, and the share of time taken."""


def anchored(
    person: SimulatedPerson, prelabels: list[Json], truth: list[Json], mark: Callable[[Json], Json]
) -> list[Action]:
    """Like a real person, it is not told which are wrong. `mark` marks an event as if unaided."""
    rng, actions = person.rng, list[Action]()
    stands_for = _paired(prelabels, truth)

    def trusts(kind: str) -> bool:
        return rng.random() < TRUSTED[kind] * (1 - 0.3 * max(-1, min(1, person.care)))

    for at, prelabel in enumerate(prelabels):
        event = truth[stands_for[at]] if at in stands_for else None
        own = mark(event or prelabel)
        # Its questions are answered either way.
        kept = {name: value for name, value in own.items() if name not in BAND} | prelabel
        if event is None:
            action = None if trusts(FALSE_ALARM) else ("delete", kept, TO_DELETE)
        else:
            is_close = distance(prelabel, event) < 2 * CLOSE_SECONDS
            adjusts = rng.random() < FUSSY if is_close else not trusts(SHIFT)
            adjusted = own | {name: prelabel[name] for name in ("prelabel", "label")}
            action = ("resize", adjusted, TO_ADJUST) if adjusts else None
        actions += [("keep", kept, TO_CHECK), *([action] if action else [])]
    unmarked = (event for at, event in enumerate(truth) if at not in stands_for.values())
    noticed = [event for event in unmarked if person.notices(event) and not trusts(MISS)]
    return actions + [("create", mark(event), 1) for event in noticed]


def _paired(prelabels: list[Json], truth: list[Json]) -> dict[int, int]:
    """By each pre-label's index, that of the event which it seems to be about. Nearest first."""
    pairs = sorted(
        (distance(prelabel, event), mine, true)
        for mine, prelabel in enumerate(prelabels)
        for true, event in enumerate(truth)
        if overlap(prelabel, event) > -FURTHEST_SECONDS
    )
    paired: dict[int, int] = {}
    for _, mine, true in pairs:
        if mine not in paired and true not in paired.values():
            paired[mine] = true
    return paired
