"""How a trial's sound may be played: what the browser is told, and what an export says of it."""

from functools import lru_cache
from typing import Any

from earmark.base import Json
from earmark.collect import browsers
from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen
from earmark.tasks.base import Trial


@lru_cache(maxsize=64)
def _counts_plays(study: Frozen) -> bool:
    """Where one condition limits plays they are counted in all, so that they can be compared."""
    return any(settings.plays for settings in study.design.variants())


@lru_cache(maxsize=64)
def _sets_slowdown(study: Frozen) -> bool:
    return any(settings.slowdown != "auto" for settings in study.design.variants())


def slowing(trial: Trial[Any]) -> Json:
    """A task that sends a file of its own in the place of `trial.audio` is not slowed."""
    is_slowed = trial.slowdown > 1 and trial.audio in trial.task.media(trial)
    return {"slowdown": trial.slowdown} if is_slowed else {}


def play_limit(visit: Visit, trial: Trial[Any]) -> Json:
    if not _counts_plays(visit.study):
        return {}
    # Each browser sees only its own draft, but they all share the plays.
    drafts = [draft for draft in browsers.drafts_of(visit.person).values() if type(draft) is dict]
    listened = [draft["listened"] for draft in drafts if "listened" in draft]
    return {"plays": trial.settings.plays, "listened": listened}


def columns(study: Frozen, trial: Trial[Any], answer: Json) -> Json:
    """For `trials.csv`. A study that neither slows nor limits has none."""
    found: Json = {}
    if _sets_slowdown(study) or "auto_slowdown" in trial.stimulus.columns:
        found["slowed_by"] = trial.slowdown
    if _counts_plays(study):
        found |= {"plays_allowed": trial.settings.plays, "plays_used": answer.get("plays_used")}
    return found
