"""The rules of the `search` step. A study file is read without Django, so that loads late."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from earmark.analysis.plan import Outcome
from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.report.wording import listed
from earmark.tasks.base import Answer, Json, Reply, SimulatedPerson, Stimulus, Trial
from earmark.tasks.regions import RegionTask
from earmark.tasks.search.settings import SearchSettings
from earmark.tasks.search.simulation import Searcher
from earmark.tasks.search.switches import CONTEXT_SECONDS
lazy from earmark.analysis import Dataset
lazy from earmark.analysis.searches import score_searches
lazy from earmark.report.sections import SEARCH
lazy from earmark.tasks.search.study_sessions import close, session_of
lazy from earmark.tasks.search.study_tracks import prepare_tracks

MOST_LOGGED = 2000
OUTCOMES = {
    "time_to_80": Outcome("time to find 80% of the targets", is_time=True),
    "recall": Outcome("share of the targets found"),
    "precision": Outcome("share of marks that were targets"),
}
_HELP = {
    "none": "they searched by ear and eye, with no suggestions",
    "earmark": "Earmark suggested five regions a round to accept or reject, and learnt from that",
    "ised": "the method of Kim and Pardo (2018) suggested five regions a round to accept or reject",
}
_REMEDIES = {
    "confidence": "each suggestion’s chance of being the target",
    "estimate": "an estimate of the targets left",
    "stop_advice": "advice on when to stop",
    "context": f"{CONTEXT_SECONDS:g} s of context around a region that was played",
    "fitted_edges": "suggested edges fitted to the sound",
    "play_all": "a button to play all suggestions in a row",
}
_RELEVANCE = {"confidence": "each suggestion’s relevance score"}

SearchTrial = Trial[SearchSettings]


def _condition(trial: SearchTrial) -> dict[str, str]:
    own = trial.settings
    return {
        "target": own.target,
        "suggestions": own.suggestions,
        "remedies": " ".join(own.remedies),
    }


def _screen(settings: SearchSettings) -> str:
    if settings.suggestions == "none":
        return ""
    phrases = _REMEDIES | (_RELEVANCE if settings.suggestions == "ised" else {})
    on = [phrase for name, phrase in phrases.items() if name in settings.remedies]
    off = [phrase for phrase in phrases.values() if phrase not in on]
    had = [f"had {listed(on)}"] if on else []
    lacked = [f"did not have {listed(off, 'or')}"] if off else []
    sentence = f"the screen {', and '.join(had + lacked)}"
    if settings.screen == "ised":
        sentence += (
            "; each suggestion was played on request, and a round came once all were answered"
        )
    return sentence


class SearchTask(RegionTask[SearchSettings, Answer]):
    settings = SearchSettings
    answer = Answer
    needs_log = True
    repeats_practice = True
    saves_as_it_goes = True

    def prepare(self, design: StudyFile, stimuli: Sequence[Stimulus], folder: Path) -> None:
        prepare_tracks(design, stimuli, folder)

    def media(self, trial: SearchTrial) -> list[str]:
        return []

    def show(self, trial: SearchTrial, urls: list[str]) -> Json:
        (target,) = trial.labels.values()
        return {"target": target, "api": session_of(trial).api}

    def accept(self, trial: SearchTrial, answer: Answer) -> Json:
        return {**_condition(trial), "timed_out": answer.timed_out, "regions": []}

    def collect_saved_work(self, trial: SearchTrial) -> Json:
        return {"regions": close(trial)}

    def flags(self, trial: SearchTrial, answer: Json, seconds: float) -> int:
        """Hearing little of a track is the aim here, and no sign of carelessness."""
        return 0

    def columns(self, answer: Json) -> Json:
        return {
            name: answer[name] for name in ("target", "suggestions", "remedies") if name in answer
        }

    def expected_seconds(self, trial: SearchTrial) -> float:
        limit = trial.settings.time_limit if trial.role == "main" else None
        return limit or trial.stimulus.duration

    def outcomes(self) -> dict[str, Outcome]:
        return OUTCOMES | super().outcomes()

    def outcome_table(self, data: Dataset, outcome: str) -> pd.DataFrame:
        trials = score_searches(data)
        if outcome != "time_to_80":
            return trials
        # A search that ended short of 80% would have taken longer than it lasted.
        short = np.isinf(trials[outcome])
        seconds = trials[outcome].mask(short, trials["seconds"])
        return trials.assign(time_to_80=np.log(seconds.clip(lower=1)), timed_out=short)

    def methods(self, design: StudyFile) -> list[str]:
        return [
            "Given one example of a target sound, participants marked every instance that they "
            "could find in a recording, on a map of the whole and a zoomed track.",
            *by_condition(design, "search", lambda settings: _HELP[settings.suggestions]),
            *by_condition(design, "search", _screen),
        ]

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return SEARCH

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        searcher = Searcher(person, screen)
        return Reply(searcher.search(truth), searcher.clock, searcher.log[:MOST_LOGGED])
