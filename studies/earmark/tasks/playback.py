"""Which copy of a stimulus a browser plays, and how far it is slowed."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

from earmark.design import StudyFile
from earmark.design.steps import Task
lazy from earmark.audio.playable import write_copy


class Sound(Protocol):
    @property
    def key(self) -> str: ...
    @property
    def columns(self) -> Mapping[str, Any]: ...


def auto_slowdown(stimulus: Sound) -> int:
    """What its content calls for: 1, or more if it holds ultrasound."""
    return int(stimulus.columns.get("auto_slowdown") or 1)


def slowdown_of(settings: Task, stimulus: Sound) -> int:
    return auto_slowdown(stimulus) if settings.slowdown == "auto" else settings.slowdown


def audio_name(key: str, slowdown: int) -> str:
    return f"media/{key}.flac" if slowdown == 1 else f"media/slowed-{slowdown}/{key}.flac"


def make_audio(design: StudyFile, stimuli: Iterable[Sound], folder: Path) -> None:
    """A copy at each speed that a condition plays, at the console's, and as it was recorded."""
    variants = design.variants()

    def make(stimulus: Sound) -> None:
        asked = {slowdown_of(settings, stimulus) for settings in variants}
        for slowdown in {1, auto_slowdown(stimulus), *asked}:
            path = folder / audio_name(stimulus.key, slowdown)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_copy(folder / "stimuli" / f"{stimulus.key}.wav", path, slowdown)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(make, stimuli))
