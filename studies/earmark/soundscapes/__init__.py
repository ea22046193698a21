"""Stimuli: scenes mixed from a sound bank, or the experimenter's own recordings.

`generate` does everything. A job queue can call its steps apart: `plan`, then `render` on any
share of the plan's scenes, then `finish`.
"""

lazy from earmark.soundscapes.pipeline import finish, generate, generate_extras, plan, render

__all__ = ["finish", "generate", "generate_extras", "plan", "render"]
