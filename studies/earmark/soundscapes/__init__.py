"""Stimuli: scenes mixed from a sound bank, or the experimenter's own recordings.

`generate` does everything. A job queue can call its steps apart: `plan`, then `render` on any
share of the plan's scenes, then `finish`. They load on first use, since Scaper is slow to import.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.soundscapes.pipeline import finish, generate, generate_extras, plan, render

__all__ = ["finish", "generate", "generate_extras", "plan", "render"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    from earmark.soundscapes import pipeline

    return getattr(pipeline, name)
