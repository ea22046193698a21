"""The annotator, as a paper's methods describe it."""

from collections.abc import Callable
from typing import Any

from earmark.design import StudyFile
from earmark.report.wording import listed

_PICTURES = {
    "waveform": "showed the waveform",
    "spectrogram": "showed a spectrogram on a mel frequency axis",
    "none": "showed no picture of the sound",
}
_AIDS = {
    "zoom": "zoom",
    "speed": "change the playback speed",
    "loop": "loop",
    "region_playback": "play a single region",
    "undo": "undo",
}


def interface(design: StudyFile) -> list[str]:
    sentences = [
        "Participants played each scene as often as they liked, marked each sound event’s start "
        "and end on a timeline, and chose its label from a list."
    ]
    sentences += _under(design, "visualization", _picture)
    sentences += _under(design, "interface", _aids)
    sentences += _under(design, "task", _asked)
    if dict(design.task)["must_listen"]:
        sentences.append("They had to play the whole scene before they could submit.")
    return sentences


def _under(design: StudyFile, factor: str, say: Callable[[Any, Any], str]) -> list[str]:
    """One sentence, or one for each level of the factor where that changes it."""
    levels = design.factors.get(factor, {})
    said = {name: say(design.task_under({factor: name}), level) for name, level in levels.items()}
    if len(set(said.values())) > 1:
        return [f"With {factor} “{name}”, {text}." for name, text in said.items() if text]
    text = next(iter(said.values())) if said else say(design.task, None)
    return [f"{text[0].upper()}{text[1:]}."] if text else []


def _picture(settings: Any, level: Any) -> str:
    return f"the timeline {_PICTURES[settings.visualization]}"


def _aids(settings: Any, level: Any) -> str:
    aids = [text for name, text in _AIDS.items() if getattr(settings.aids, name)]
    return (
        f"they could {listed(aids)}" if aids else f"they could not {listed(_AIDS.values(), 'or')}"
    )


def _asked(settings: Any, level: Any) -> str:
    parts = [f"the prompt was “{settings.prompt}”"] if settings.prompt else []
    if level and level.labels:
        parts.append(f"the only labels offered were {listed(level.labels)}")
    if settings.proximity:
        parts.append("they rated each event as near, far or not sure")
    return listed(parts)
