"""Prepares the tracks of a search study: an index of each, and what a perfect listener needs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from earmark.analysis.searches import oracle_column
from earmark.base import EarmarkError
from earmark.design import StudyFile
from earmark.search import Search, Span, build_index, listener
from earmark.tasks.base import Stimulus

# The oracle gives up here, so that a hard target in a long track cannot hold up the study.
LONGEST_LISTENING = 3600


def prepare_tracks(design: StudyFile, stimuli: Sequence[Stimulus], work: Path) -> None:
    """Each target of a main track gains `oracle_METHOD`: the seconds heard when it was found."""
    methods = {
        oracle_column(own.suggestions, own.remedies): own
        for own in design.variants()
        if own.suggestions != "none"
    }

    def prepare(stimulus: Stimulus) -> None:
        track = work / "stimuli" / f"{stimulus.key}.wav"
        try:
            index = build_index(track, work / "search" / stimulus.key / "index")
            if stimulus.role == "main":
                target = design.factors["task"][stimulus.columns["task"]]["target"]
                for column, settings in sorted(methods.items()):
                    example = track.with_name(f"{stimulus.key}_example.wav")
                    search = Search(
                        index, example, settings.suggestions, settings.switches.fitted_edges
                    )
                    _add_oracle(stimulus, target, search, column)
        except EarmarkError as error:
            raise EarmarkError(f"The track {stimulus.key} cannot be searched. {error}") from None

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(prepare, stimuli))


def _add_oracle(stimulus: Stimulus, target: str, search: Search, column: str) -> None:
    events = [event for event in stimulus.events if event["label"] == target]
    spans = [Span(event["onset"], event["offset"]) for event in events]
    truth = {span for span in spans if span.length > 0}
    heard: dict[Span, float] = {}
    for steps in listener.rounds(search, sorted(truth)) if truth else ():
        heard |= {span: round(step.heard, 3) for step in steps for span in step.found}
        if len(heard) == len(truth) or steps[-1].heard > LONGEST_LISTENING:
            break
    for event, span in zip(events, spans, strict=True):
        event[column] = heard.get(span)
