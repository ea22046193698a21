"""People's answers as a table with a row a region, in which some rows may be the truth."""

from pathlib import Path

import pandas as pd

from earmark.analysis.columns import SCHEMA
from earmark.analysis.importers.assemble import Imported, proximity_of
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.label_tables import CROSSES_FILES, HEADINGS, PARTICIPANT, read_label_table
from earmark.formats.names import folded, recording_name, usual_spellings
from earmark.formats.regions import BAND, LOUDNESS, REGION
from earmark.formats.tables import NoColumn, fault, numbers

ANSWER_HEADINGS = {
    "participant": PARTICIPANT,
    "seconds": ["seconds", "lead time", "time on task"],
    **{name: [name] for name in ("proximity", "position", "role")},
}
_TRUTH = {"truth", "ground truth", "ground_truth", "reference"}
_OF_A_REGION = (*SCHEMA["annotations"], *LOUDNESS, "duration", "end file", "provenance", "prelabel")


def read_sheet(path: Path) -> Imported:
    file = read_label_table(path, ANSWER_HEADINGS)
    table, notes = file.rows, [f"{path.name}: {note}" for note in file.notes]
    if not (headings := table.attrs["headings"].values()):
        raise EarmarkError(f"{path} needs a header: participant, stimulus, onset, offset, label.")
    for column, spellings in (("participant", PARTICIPANT), ("stimulus", HEADINGS["stimulus"])):
        if column not in table:
            raise NoColumn(path, spellings, headings)
    if "end file" in table and table["end file"].any():
        raise fault(table, (table["end file"] != "").idxmax(), CROSSES_FILES)
    table, truth = answers_and_truth(table, notes)

    key = [column for column in ("participant", "stimulus", "position") if column in table]
    table = table.assign(trial=table.groupby(key, sort=False, dropna=False).ngroup())
    others = [column for column in table.columns if column not in (*_OF_A_REGION, "trial")]
    varying = [column for column in others if _varies_within_a_trial(table, column, path)]
    if varying:
        notes.append(f"Columns that vary within a trial are not factors: {few(varying)}.")
    trials = table.drop_duplicates("trial")[[*key, *(c for c in others if c not in varying)]]
    regions, events = (rows[rows["onset"].notna()] for rows in (table, truth))
    if "proximity" in regions:
        meant = regions["proximity"].map(proximity_of)
        if meant.isna().any():
            raise fault(table, meant.isna().idxmax(), "proximity must be near, far or not sure.")
        regions = regions.assign(proximity=meant)
    levels = {column: numbers(events, column) for column in LOUDNESS if column in events}
    return Imported(
        trials,
        regions.filter(["trial", *REGION, "proximity", *BAND]),
        events.filter(["stimulus", *REGION, *BAND]).assign(**levels),
        set(truth["stimulus"]),
        info={"notes": notes},
    )


def answers_and_truth(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of main trials, each name spelt one way: those of people, and those of the truth."""
    if (table["participant"] == "").any():
        raise fault(table, (table["participant"] == "").idxmax(), "the participant is empty.")
    if "role" in table:
        table = table[~table["role"].isin(["practice", "check"])]
    table = table.assign(stimulus=table["stimulus"].map(recording_name))
    for column in ("participant", "stimulus"):
        usual = usual_spellings(table[column])
        if len(set(usual.values())) < len(usual):
            table[column] = table[column].map(usual)
            notes.append(f"In the column {column}, names that differ only in case are one.")
    table = table.assign(**{c: numbers(table, c) for c in ("position", "seconds") if c in table})
    is_truth = table["participant"].str.casefold().isin(_TRUTH)
    return table[~is_truth], table[is_truth]


def _varies_within_a_trial(table: pd.DataFrame, column: str, path: Path) -> bool:
    """Such a column describes regions, unless its values are hearings of the same sounds."""
    values = table[column].map({value: folded(str(value)) for value in table[column].unique()})
    counts = values.groupby(table["trial"]).nunique()
    if not (counts > 1).any():
        return False
    if (counts == values.nunique()).all() and (values != "").all():
        rows = (
            table[["trial", *REGION]].assign(value=values).sort_values(["trial", "label", "onset"])
        )
        before = rows.shift()
        marked_again = (rows["onset"] < before["offset"]) & (rows["value"] != before["value"])
        marked_again &= (rows["trial"] == before["trial"]) & (rows["label"] == before["label"])
        if 2 * rows["trial"][marked_again | rows["onset"].isna()].nunique() >= len(counts):
            raise EarmarkError(
                f"{path}: each person annotates a recording under every {column!r}. Add a column "
                "`position` that numbers each person's trials, or remove that column."
            )
    return True
