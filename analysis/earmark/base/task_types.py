"""Finds the installed tasks. `earmark.tasks.base` says what one is."""

import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from earmark.base import EarmarkError


@cache
def installed_tasks() -> dict[str, EntryPoint]:
    return dict(sorted((point.name, point) for point in entry_points(group="earmark.tasks")))


@cache
def load_task(name: str) -> Any:
    if name not in installed_tasks():
        raise EarmarkError(f"The task '{name}' is not installed here. Install its package.")
    task = installed_tasks()[name].load()()
    if task.settings.kind != name or not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", name):
        raise EarmarkError(
            f"The task '{name}' needs one name for its entry point and its settings' `kind`, "
            "of up to 20 small letters, digits and underscores."
        )
    return task
