"""What every reader of label files gives."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.names import composed

REGION = ["onset", "offset", "label"]
BAND = ["low_hz", "high_hz"]
LOUDNESS = ["snr", "eslr_f", "eslr_l"]
MAX_SECONDS = 7 * 24 * 3600


@dataclass
class LabelFile:
    path: Path
    rows: pd.DataFrame
    """`onset`, `offset`, `label`, and `stimulus` if the file names recordings.

    If any region has a band, there are `low_hz` and `high_hz`, which are NaN for those without.

    A row without times names a recording in which nothing was marked. The labels are all empty or
    none is.
    """
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out, each a sentence that does not name the file."""
    from_detector: bool = False
    """The rows are windows of a fixed length, which have passed the detector's own threshold."""

    def __post_init__(self) -> None:
        self.rows = self.rows.assign(label=self.rows["label"].map(composed))

    @property
    def regions(self) -> pd.DataFrame:
        return self.rows[self.rows["onset"].notna()]

    def fill_label(self, classes: Collection[str]) -> None:
        """Regions without labels are of the study's class, if it has just one."""
        if self.rows["label"].any() or self.regions.empty:
            return
        if len(classes) != 1:
            raise EarmarkError(
                f"{self.path} gives its regions no label. Add a column `label`, or give the study "
                f"just one class{f' (it has {few(classes, 5)})' if classes else ' in `labels`'}."
            )
        (label,) = classes
        self.rows = self.rows.assign(label=label)
        self.notes.append(f"The regions have no labels, and were all read as “{label}”.")


def bad_times(onset: float, offset: float) -> str:
    return f"a region from {onset:g} to {offset:g}. Give seconds from 0, with the start first."


def bad_band(low: float, high: float) -> str:
    return f"a band from {low:g} to {high:g} Hz. Give hertz from 0, with the lower first."


def check_times(onset: float, offset: float, where: object) -> None:
    if not 0 <= onset <= offset <= MAX_SECONDS:
        raise EarmarkError(f"{where}: {bad_times(onset, offset)}")
