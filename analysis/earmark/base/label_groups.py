"""Nested groups of labels, written as `animals > birds`, and the levels that they make."""

import re
from collections.abc import Iterable, Mapping, Sequence

GroupPath = tuple[str, ...]
"""The names of some nested groups, the outermost first."""
Hierarchy = Mapping[str, Sequence[str]]
"""The groups of each label that is in any."""


def split_path(text: str) -> GroupPath:
    return tuple(name for part in re.split("[>›→]", text) if (name := part.strip()))


def joined(path: Iterable[str]) -> str:
    return " > ".join(path)


def group_levels(hierarchy: Hierarchy) -> range:
    """Level 1 has the outermost groups. Below the last level come the labels themselves."""
    return range(1, 1 + max(map(len, hierarchy.values()), default=0))


def class_at(hierarchy: Hierarchy, level: int, label: str) -> str:
    """What a label counts as at a level: its group there, or itself if it is not so deep."""
    return joined([*hierarchy.get(label, ()), label][:level])
