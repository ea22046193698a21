"""A table with a row a region, and truth given as a table or a folder of label files."""

from pathlib import Path

import pandas as pd

from earmark.analysis.columns import SCHEMA
from earmark.analysis.importers.assemble import Imported, files_in, proximity_of, recording_name
from earmark.analysis.labelfiles import ALIASES, REGION, read_labels, table_regions
from earmark.base import EarmarkError
from earmark.formats.tables import fault, numbers, read_table

_ALIASES = ALIASES | {
    "participant": [
        f"{who}{id}"
        for who in ("participant", "annotator", "worker", "user", "subject", "rater", "coder")
        for id in ("", " id")
    ],
    "seconds": ["lead time", "time on task"],
}
_TRUTH = {"truth", "ground truth", "ground_truth", "reference"}
_LOUDNESS = ["snr", "eslr_f", "eslr_l"]


def read_sheet(path: Path) -> Imported:
    optional = ["proximity", "position", "seconds", "role", *_LOUDNESS]
    table = read_table(path, ["participant", "stimulus", *REGION], optional, _ALIASES)
    for column in ("participant", "stimulus"):
        if (table[column] == "").any():
            raise fault(table, (table[column] == "").idxmax(), f"the {column} is empty.")
    if "role" in table:
        table = table[~table["role"].isin(["practice", "check"])]
    table = table.assign(stimulus=table["stimulus"].map(recording_name))
    table = table.assign(**{c: numbers(table, c) for c in ("position", "seconds") if c in table})
    is_truth = table["participant"].str.casefold().isin(_TRUTH)
    truth, table = table[is_truth], table[~is_truth]

    key = [column for column in ("participant", "stimulus", "position") if column in table]
    grouped = table.groupby(key, sort=False, dropna=False)
    others = [c for c in table.columns if c not in (*SCHEMA["annotations"], *_LOUDNESS, "duration")]
    # Rows of one person and recording that differ in a condition are separate trials.
    mixed = [c for c in others if grouped[c].nunique().max() > 1]
    repeated = [c for c in mixed if (grouped[c].nunique() == table[c].nunique()).all()]
    if repeated:
        raise EarmarkError(
            f"{path}: each person annotates a recording under every {repeated[0]!r}. Add a column "
            "`position` that numbers each person's trials, or remove that column."
        )
    table = table.assign(trial=grouped.ngroup())
    trials = table.drop_duplicates("trial")[[*key, *(c for c in others if c not in mixed)]]
    regions = table_regions(table)
    if "proximity" in regions:
        meant = regions["proximity"].map(proximity_of)
        if meant.isna().any():
            raise fault(table, meant.isna().idxmax(), "proximity must be near, far or not sure.")
        regions["proximity"] = meant
    regions = regions.filter(["trial", *REGION, "proximity"])
    return Imported(trials, regions, _events(truth), set(truth["stimulus"]))


def _events(table: pd.DataFrame) -> pd.DataFrame:
    events = table_regions(table)
    levels = {column: numbers(events, column) for column in _LOUDNESS if column in events}
    return events[["stimulus", *REGION]].assign(**levels)


def read_truth(path: Path) -> tuple[pd.DataFrame, set[str]]:
    """The events, and the recordings that they cover."""
    if not path.is_dir():
        table = read_table(path, ["stimulus", *REGION], _LOUDNESS, ALIASES, [["stimulus", *REGION]])
        table = table.assign(stimulus=table["stimulus"].map(recording_name))
        return _events(table), set(table["stimulus"])
    files = files_in(path, {".jams", ".txt", ".tsv", ".csv"})
    if not files:
        raise EarmarkError(f"{path} holds no label file (.jams, .txt, .tsv or .csv).")
    names: dict[str, Path] = {}
    for file in files:
        name = recording_name(file.stem.removesuffix(".selections").split(".Table.")[0])
        if names.setdefault(name, file) != file:
            raise EarmarkError(f"{names[name]} and {file} are both the truth of {name!r}.")
    events = [read_labels(file).assign(stimulus=name) for name, file in names.items()]
    return pd.concat(events), set(names)
