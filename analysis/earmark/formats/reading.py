"""The one way into a label file of any format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.base import EarmarkError
from earmark.formats.clip_labels import as_truth, read_clip_labels
from earmark.formats.jams import read_jams_labels
from earmark.formats.label_tables import read_label_table
from earmark.formats.regions import LabelFile
from earmark.formats.tables import fault, numbers
from earmark.formats.tiers import read_eaf, read_textgrid

LABEL_SUFFIXES = {".jams", ".textgrid", ".eaf", ".txt", ".tsv", ".csv", ".ann", ".lab"}
WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}
_LIKELY = 0.5


@dataclass(frozen=True)
class Reading:
    """What only the user can say about label files."""

    classes: Sequence[str] = ()
    """If there is just one, it is the label of regions that have none."""
    min_confidence: float | None = None
    tiers: Sequence[str] = ()


def read_label_file(path: Path, reading: Reading) -> LabelFile:
    match path.suffix.lower():
        case ".jams":
            file = read_jams_labels(path)
            if "confidence" in file.rows and reading.min_confidence is not None:
                _keep_confident(file, reading.min_confidence)
            return file
        case ".textgrid":
            return read_textgrid(path, reading.tiers)
        case ".eaf":
            return read_eaf(path, reading.tiers)
        case suffix if suffix in WORKBOOK_SUFFIXES:
            raise EarmarkError(f"{path} is a workbook. Save its sheet as CSV.")
    file = read_label_table(path)
    if "confidence" in file.rows:
        _keep_confident(file, reading.min_confidence)
    file.fill_label(reading.classes)
    return file


def read_weak_truth(path: Path, reading: Reading) -> LabelFile | None:
    """None if the file is not a table of labels for whole clips. See `as_truth`."""
    if not (table := read_clip_labels(path, reading.classes, reading.min_confidence)):
        return None
    file = as_truth(path, table.rows, table.notes)
    if "confidence" in file.rows:
        _keep_confident(file, reading.min_confidence)
    return file


def _keep_confident(file: LabelFile, least: float | None) -> None:
    try:
        confidence = numbers(file.rows, "confidence")
    except EarmarkError:
        if least is None:  # a person's own scale, such as sure and unsure
            return
        raise
    if least is None:
        if (confidence > 1).any() or not (confidence < 1).any():
            return
        lowest = np.nanmin(confidence)
        if lowest < _LIKELY and not file.from_detector:
            raise fault(
                file.rows,
                file.rows.index[confidence == lowest][0],
                f"the confidence is {lowest:g}. Soft labels need a threshold: set "
                f"`min_confidence` (--min-confidence) to {_LIKELY}, say, or to 0 to keep all.",
            )
        file.notes.append("With no `min_confidence` as a threshold, every row was read.")
    elif (below := confidence < least).any():
        file.rows.loc[below, ["onset", "offset"]] = np.nan
        file.notes.append(f"Rows with a confidence below {least:g} were left out.")
