"""A study's stimuli by role or by cell, each with a picture of its truth."""

from typing import NamedTuple

from earmark.analysis.tag_answers import TRUE_LABELS, read_labels
from earmark.collect.frozen import Frozen
from earmark.collect.models import Stimulus, Study
from earmark.monitoring.review import ShownRegion
from earmark.monitoring.roster import built
from earmark.monitoring.timelines import Timeline, timeline


class Card(NamedTuple):
    stimulus: Stimulus
    levels: dict[str, str]
    timeline: Timeline

    @property
    def true_labels(self) -> list[str]:
        """Where the truth has no times."""
        return read_labels(self.stimulus.columns.get(TRUE_LABELS) or "")


def cells_of(study: Frozen) -> dict[str, dict[str, str]]:
    """The levels of each cell of stimuli, by its number."""
    return {str(n): cell.levels for n, cell in enumerate(study.design.stimulus_cells())}


def keys_in(study: Study, group: str) -> list[str]:
    """`group` is a role, a cell's number, or empty for all."""
    cells = cells_of(built(study))
    return [
        key
        for key, role, columns in study.stimuli.order_by("id").values_list("key", "role", "columns")
        if group in ("", role) or (group in cells and cells[group].items() <= columns.items())
    ]


def card(study: Frozen, key: str, picture: str | None) -> Card:
    stimulus = study.stimulus(key)
    columns = stimulus.columns
    levels = {name: columns[name] for name in study.design.stimulus_factors if columns.get(name)}
    truth = (ShownRegion(**event) for event in stimulus.events)
    return Card(stimulus, levels, timeline(study, key, picture, truth))
