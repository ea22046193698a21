"""Reads a generated set of stimuli into rows for the database."""

import hashlib
from collections import defaultdict
from pathlib import Path

from earmark.analysis.importers.own_export import read_typed
from earmark.audio import decode
from earmark.collect.models import Stimulus
from earmark.design import StudyFile
from earmark.tasks.base import Json


def _records(path: Path, name: str, kinds: dict[str, str]) -> list[Json]:
    table = read_typed(path, name, kinds)
    rows: list[Json] = table.astype(object).where(table.notna(), None).to_dict("records")  # type: ignore[assignment]
    return rows


def read_stimuli(design: StudyFile, folder: Path, role: str) -> list[Stimulus]:
    events = defaultdict(list)
    for event in _records(folder / "events.csv", "events", {}):
        events[event.pop("stimulus")].append(event)
    stimuli = []
    levels = dict.fromkeys(design.stimulus_factors, "text")
    for row in _records(folder / "stimuli.csv", "stimuli", levels):
        key = row.pop("stimulus")
        audio = decode.probe(folder / f"{key}.wav")
        with (folder / f"{key}.wav").open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        stimuli.append(
            Stimulus(
                key=key,
                role=role,
                duration=audio.duration,
                rate=audio.rate,
                sha256=sha256,
                columns=row,
                events=events[key],
            )
        )
    return stimuli
