"""From what a reader found to a `Dataset`: pseudonyms, the design, and the audio."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from earmark.analysis.columns import RESERVED, factor_column
from earmark.analysis.info import StudyInfo
from earmark.analysis.schema import as_text
from earmark.analysis.tag_answers import TRUE_LABELS, write_labels
from earmark.audio.decode import probe
from earmark.base import EarmarkError
from earmark.formats.names import folded, usual_spellings

MAX_LEVELS = 8
UNLABELLED = "unlabelled"
OFFERED = "labels offered"
"""A reader's column for the trials' `labels`, a name that somebody's factor may have."""

_OF_A_TRIAL = ("participant", "stimulus", "position", "seconds", OFFERED)
_PROXIMITY = {"near": "near", "far": "far", "notsure": "not sure", "unsure": "not sure", "": ""}


@dataclass
class Imported:
    trials: pd.DataFrame
    """participant, stimulus, perhaps position and seconds; other columns may be factors."""
    regions: pd.DataFrame
    """trial (a row number of `trials`), onset, offset, label, perhaps proximity."""
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    with_truth: set[str] = field(default_factory=set)
    durations: dict[str, float] = field(default_factory=dict)
    answers: list[tuple[str, str, Any]] = field(default_factory=list)
    level_order: list[str] = field(default_factory=list)
    info: dict[str, Any] = field(default_factory=dict)
    task_type: str = "annotate"
    extra: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The task's own tables, each with `trial` as in `regions`."""
    clip_labels: dict[str, list[str]] = field(default_factory=dict)
    """Weak truth, by stimulus."""


def proximity_of(value: object) -> str | None:
    return _PROXIMITY.get(re.sub(r"[\W_]", "", str(value or "").casefold()))


def natural(text: str) -> list[Any]:
    return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"([0-9]{1,18})", text))]


def assemble(found: Imported, name: str, audio: Callable[[str], Path | None]) -> dict[str, Any]:
    """The arguments of a `Dataset`."""
    trials, notes = found.trials.reset_index(drop=True), []
    given = sorted(trials["participant"].unique(), key=natural)
    pseudonyms = {person: person for person in given}
    if not all(re.fullmatch(r"[pP]?\d{1,5}", person) for person in given):
        pseudonyms = {person: f"p{number:03}" for number, person in enumerate(given, 1)}
        notes.append("Annotators' names were replaced by pseudonyms.")
    trials["participant"] = trials["participant"].map(pseudonyms)
    if "position" not in trials or trials["position"].isna().any():
        trials["position"] = trials.groupby("participant").cumcount() + 1
        found.info["order"] = "unknown"
    people = pd.DataFrame({"participant": pseudonyms.values(), "source_id": pseudonyms.keys()})
    stimuli = pd.DataFrame({"stimulus": sorted({*trials["stimulus"], *found.with_truth})})
    stimuli["duration"] = stimuli["stimulus"].map(found.durations)

    info = StudyInfo(name, **found.info)
    info.notes += notes
    _infer_factors(info, trials, people, stimuli, found.level_order)
    known = {*found.with_truth, *found.clip_labels}
    if known and not known & set(trials["stimulus"]):
        raise EarmarkError(
            f"The truth names no annotated recording: it has {min(known)!r}, "
            f"and the answers have {trials['stimulus'][0]!r}."
        )
    info.has_truth = set(trials["stimulus"]) <= found.with_truth or None

    regions = _keyed(found.regions, trials)
    extra = {
        name: _keyed(table, trials).assign(role="main", attempt=1)
        for name, table in found.extra.items()
    }
    answers = pd.DataFrame(found.answers, columns=["participant", "question", "value"])
    answers["participant"] = answers["participant"].map(pseudonyms)
    stimuli["duration"] = [
        probe(sound).duration if pd.isna(known) and (sound := audio(stimulus)) else known
        for stimulus, known in zip(stimuli["stimulus"], stimuli["duration"], strict=True)
    ]
    _label_the_unlabelled(info, found.events, regions)
    weak = pd.Series(found.clip_labels, dtype=object).explode().dropna().to_frame("label")
    # The answers' own list comes first, since the trials' offers are spelt as it is.
    listed = pd.DataFrame({"label": info.labels})
    _spell_labels_alike(info, listed, found.events, weak, regions)
    if found.clip_labels:
        true = weak.groupby(level=0)["label"].agg(write_labels)
        true = true.reindex(list(found.clip_labels), fill_value=write_labels([]))
        stimuli[TRUE_LABELS] = stimuli["stimulus"].map(true)
    return {
        "info": info,
        "participants": people,
        "trials": trials.rename(columns={OFFERED: "labels"}).assign(task_type=found.task_type),
        "annotations": regions,
        "stimuli": stimuli,
        "events": found.events,
        "answers": answers,
        "extra": extra,
        "audio": audio,
    }


def _keyed(table: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """With the columns that name each row's trial in place of its number."""
    keys = trials[["participant", "stimulus", "position"]].iloc[table["trial"].astype(int)]
    rest = table.drop(columns="trial").reset_index(drop=True)
    return pd.concat([keys.reset_index(drop=True), rest], axis=1)


def _infer_factors(
    info: StudyInfo,
    trials: pd.DataFrame,
    people: pd.DataFrame,
    stimuli: pd.DataFrame,
    level_order: list[str],
) -> None:
    """Move each extra column of `trials` with a few levels to the tables that it describes."""
    for column in [c for c in trials.columns if c not in _OF_A_TRIAL]:
        values = trials.pop(column).fillna("").map(as_text)
        usual = usual_spellings(values)
        values = values.map(usual)
        levels = sorted(values.unique(), key=natural)
        column = f"{column}_level" if column in RESERVED else factor_column(column)
        by_person, by_stimulus = (
            values.groupby(trials[key]) for key in ("participant", "stimulus")
        )
        between = by_person.nunique().max() == 1
        # A column with a value of its own for each person names people; it does not group them.
        naming = between and len(levels) == len(people)
        if naming or "" in levels or not 2 <= len(levels) <= MAX_LEVELS:
            continue
        info.notes += [f"In {column}, “{a}” was read as “{b}”." for a, b in usual.items() if a != b]
        if set(levels) <= set(level_order):
            levels.sort(key=level_order.index)
        if between:
            info.between[column] = levels
            people[column] = people["participant"].map(by_person.first())
        else:
            info.within[column], trials[column] = levels, values
        if by_stimulus.nunique().max() == 1:
            info.stimulus_factors.append(column)
            stimuli[column] = stimuli["stimulus"].map(by_stimulus.first())
    if info.factors:
        info.notes.append("The factors were inferred from the fields that came with each answer.")


def _label_the_unlabelled(info: StudyInfo, events: pd.DataFrame, regions: pd.DataFrame) -> None:
    """Answers without labels are of the truth's class, if it has just one."""
    if len(regions) and not regions["label"].any():
        classes = set(usual_spellings(events.get("label", ())).values()) - {""}
        if len(classes) > 1:
            raise EarmarkError(
                f"The answers have no labels, and the truth has {len(classes)} classes. "
                "Add a column `label`."
            )
        regions["label"] = label = min(classes, default=UNLABELLED)
        info.notes.append(f"The answers have no labels, and were all read as “{label}”.")
        if not classes and len(events):
            events["label"] = label


def never_true(labels: Iterable[str], true: Iterable[str]) -> list[str]:
    """Those that the truth has in no spelling, which is often a slip."""
    known = set(map(_class_of, true))
    return [label for label in labels if _class_of(label) not in known]


def _class_of(label: str) -> str:
    return folded(label).replace(" ", "_")


def _spell_labels_alike(info: StudyInfo, *tables: pd.DataFrame) -> None:
    """Typed labels that differ only in case, spacing or a full stop are one class."""
    first: dict[str, str] = {}
    for table in (table for table in tables if len(table)):
        spelling = {
            label: first.setdefault(_class_of(label), label) for label in table["label"].unique()
        }
        info.notes += [f"“{a}” was read as “{b}”." for a, b in spelling.items() if a != b]
        table["label"] = table["label"].map(spelling)
