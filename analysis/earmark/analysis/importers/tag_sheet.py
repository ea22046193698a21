"""People's answers as a table of weak labels, in which some rows may be the truth."""

from pathlib import Path

import numpy as np
import pandas as pd

from earmark.analysis.columns import SCHEMA
from earmark.analysis.importers.assemble import OFFERED, Imported
from earmark.analysis.importers.sheet import ANSWER_HEADINGS, answers_and_truth
from earmark.analysis.stats import Floats
from earmark.analysis.tag_answers import NO, write_labels
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.clip_labels import ClipLabels, as_truth, labels_by_stimulus, read_clip_labels
from earmark.formats.names import usual_spellings
from earmark.formats.reading import Reading
from earmark.formats.tables import NoColumn, fault, numbers

_OF_A_TAG = (*SCHEMA["annotations"], "answer", "confidence", "seconds", "trial")


def read_tag_sheet(path: Path, reading: Reading) -> Imported | None:
    """None if the table is not of weak labels."""
    headings = {name: own for name, own in ANSWER_HEADINGS.items() if name != "proximity"}
    if not (file := read_clip_labels(path, reading.classes, reading.min_confidence, headings)):
        return None
    if "participant" not in file.rows:
        raise NoColumn(path, headings["participant"], file.rows.attrs["headings"].values())
    notes = [f"{path.name}: {note}" for note in file.notes]
    notes.append(f"{path.name} has no times, so its answers were read as tags of whole clips.")
    rows, truth = answers_and_truth(file.rows, notes)
    spelt = usual_spellings(rows["label"])
    notes += [f"“{a}” was read as “{b}”." for a, b in spelt.items() if a != b]
    rows = rows.assign(label=rows["label"].map(spelt))

    key = [column for column in ("participant", "stimulus", "position") if column in rows]
    by = [rows.index] if file.is_wide else key
    rows = rows.assign(trial=rows.groupby(by, sort=False, dropna=False).ngroup().to_numpy())
    rows = _without_repeats(rows, notes)
    others = [column for column in rows.columns if column not in _OF_A_TAG]
    varying = [column for column in others if _varies(rows, column)]
    if varying:
        notes.append(f"Columns that vary within a trial are not factors: {few(varying)}.")
    trials = rows.drop_duplicates("trial")[[*key, *(c for c in others if c not in varying)]]
    trials = trials.reset_index(drop=True)
    tags = rows[["trial", "label", "answer"]].assign(
        confidence=_confidence(rows, notes), seconds=np.nan
    )
    if "seconds" in rows and _varies(rows, "seconds"):
        notes.append("Each row has its own time, so a trial’s time is the sum of its rows’.")
        trials["seconds"] = rows.groupby("trial")["seconds"].sum(skipna=False)
        tags["seconds"] = rows["seconds"].to_numpy()
    elif "seconds" in rows:
        trials["seconds"] = rows.groupby("trial")["seconds"].first()
    tags = tags[(tags["label"] != "") & (tags["answer"] != "")]
    classes = list(dict.fromkeys(spelt[label] for label in file.classes if label in spelt))
    if file.is_wide or (tags["answer"] == NO).any():
        trials, tags = _with_offers(file, trials, tags, notes)
    known = as_truth(path, truth, [])
    return Imported(
        trials,
        pd.DataFrame(columns=["trial", "onset", "offset", "label"]),
        clip_labels=labels_by_stimulus(known.regions, truth["stimulus"].unique()),
        task_type="tag",
        extra={"tags": tags},
        info={"notes": notes + known.notes, "labels": classes},
    )


def _varies(rows: pd.DataFrame, column: str) -> bool:
    return bool(rows.groupby("trial")[column].nunique().max() > 1)


def _without_repeats(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A row that is there twice counts once. Two that differ may be two trials."""
    once = rows.drop_duplicates()
    if (again := once.duplicated(["trial", "label"])).any():
        person, stimulus, label = once[again].iloc[0][["participant", "stimulus", "label"]]
        raise fault(
            rows,
            again.idxmax(),
            f"{person} answers on {label!r} in {stimulus} for a second time. If that was another "
            "trial, add a column `position` that numbers each person's trials.",
        )
    if len(once) < len(rows):
        notes.append(f"Rows that repeat another were left out ({len(rows) - len(once):,}).")
    return once


def _confidence(rows: pd.DataFrame, notes: list[str]) -> Floats | float:
    try:
        return numbers(rows, "confidence") if "confidence" in rows else np.nan
    except EarmarkError:
        notes.append("The confidences are not numbers, and were left out.")
        return np.nan


def _with_offers(
    file: ClipLabels, trials: pd.DataFrame, tags: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where a table spells out each no, a label with no answer was not asked about."""
    offered = tags.groupby("trial")["label"].agg(list)
    if len(offered) < len(trials):
        notes.append(f"Trials with no answer were left out ({len(trials) - len(offered):,}).")
    if (offered.map(len) < tags["label"].nunique()).any():
        notes.append(f"In {file.path.name}, a label with no answer counts as not asked about.")
    trials = trials.loc[offered.index].assign(**{OFFERED: offered.map(write_labels)})
    renumbered = offered.index.get_indexer(pd.Index(tags["trial"]))
    return trials.reset_index(drop=True), tags.assign(trial=renumbered)
