"""Reading and writing one label file from a script. docs/label-files.md has the formats."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from earmark.formats.reading import Reading, read_label_file
from earmark.formats.regions import BAND, REGION
from earmark.formats.writing import Regions, format_labels


def read_labels(
    path: Path | str,
    *,
    default_label: str | None = None,
    min_confidence: float | None = None,
    tiers: Sequence[str] = (),
) -> pd.DataFrame:
    """`onset`, `offset` and `label`, after `stimulus` if the file names recordings.

    `low_hz` and `high_hz` follow if any region has a band.
    `default_label` is for a file that labels none of its regions.
    """
    reading = Reading([] if default_label is None else [default_label], min_confidence, tiers)
    regions = read_label_file(Path(path), reading).regions
    return regions.filter(["stimulus", *REGION, *BAND]).reset_index(drop=True)


def write_labels(
    regions: Regions,
    path: Path | str,
    format: str,
    *,
    duration: float | None = None,
    recording: str = "",
) -> None:
    text = format_labels(regions, format, duration=duration, recording=recording)
    Path(path).write_bytes(text.encode(errors="replace"))
