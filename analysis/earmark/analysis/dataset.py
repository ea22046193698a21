"""`Dataset`: a live study, an export and an import, as the same tidy tables."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.columns import OF_TASK, SCHEMA, factor_column
from earmark.analysis.info import StudyInfo
from earmark.analysis.offers import Offers, never_used, offered_labels
from earmark.analysis.schema import conform
from earmark.analysis.stats import positions
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.regions import MAX_SECONDS
lazy from earmark.analysis.importers import load
lazy from earmark.formats.reading import Reading

TRIAL_KEY = ["participant", "stimulus", "position", "role", "attempt"]


def _with_factor_columns(table: pd.DataFrame | None, factors: list[str]) -> pd.DataFrame:
    table = pd.DataFrame() if table is None else table
    names = {name: factor_column(name) for name in factors if factor_column(name) not in table}
    return table.rename(columns=names)


class Dataset:
    """The tables of one study. Treat them as read-only; `exclude` and `replace` make variants.

    Absent tables and columns are filled in, so every column of the schema exists. Text is never
    missing, only empty, and factor levels are text. `extra` holds a task's own tables by name.
    """

    def __init__(
        self,
        info: StudyInfo,
        *,
        participants: pd.DataFrame,
        trials: pd.DataFrame,
        annotations: pd.DataFrame | None = None,
        stimuli: pd.DataFrame | None = None,
        events: pd.DataFrame | None = None,
        answers: pd.DataFrame | None = None,
        interactions: pd.DataFrame | None = None,
        screenings: pd.DataFrame | None = None,
        calibrations: pd.DataFrame | None = None,
        extra: Any = None,
        audio: Callable[[str], Path | None] | None = None,
    ) -> None:
        if clashing := [name for name in OF_TASK if name in info.factors]:
            participants, stimuli, answers = (
                _with_factor_columns(table, clashing) for table in (participants, stimuli, answers)
            )
            trials = _with_factor_columns(trials, [n for n in clashing if n in info.within])
            info = replace(
                info,
                between={factor_column(name): levels for name, levels in info.between.items()},
                within={factor_column(name): levels for name, levels in info.within.items()},
                stimulus_factors=list(map(factor_column, info.stimulus_factors)),
            )
        self.info = info
        self.audio: Callable[[str], Path | None] = audio or (lambda stimulus: None)
        self.participants = conform("participants", participants, info.between)
        self.trials = conform("trials", trials, info.within)
        self.annotations = conform("annotations", annotations)
        self.stimuli = conform("stimuli", stimuli, info.stimulus_factors)
        self.events = conform("events", events)
        self.answers = conform("answers", answers, info.within)
        self.interactions = conform("interactions", interactions)
        self.screenings = conform("screenings", screenings)
        self.calibrations = conform("calibrations", calibrations)
        self.extra = {name: conform(name, table) for name, table in (extra or {}).items()}
        self._fill_in()
        self._check()
        if "labels" not in trials and "task" in self.info.factors:
            self._infer_offers()

    @classmethod
    def load(
        cls,
        path: Path | str,
        *,
        truth: Path | str | None = None,
        audio: Path | str | None = None,
        interactions: bool = True,
        min_confidence: float | None = None,
        tiers: Sequence[str] = (),
    ) -> Dataset:
        """Read an export, JAMS (a folder or a file), a CSV or a Label Studio export.

        For an import, `truth` is a table or a folder of label files, and `audio` a folder. Without
        `interactions`, an export's log, by far its largest table, is read only if it has searches.
        """
        reading = Reading(min_confidence=min_confidence, tiers=tiers)
        truth, audio = (Path(given) if given else None for given in (truth, audio))
        return cls(**load(Path(path), truth, audio, interactions, reading))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The schema's tables, then the extra ones."""
        return {name: getattr(self, name) for name in SCHEMA} | self.extra

    def replace(self, info: StudyInfo | None = None, **tables: pd.DataFrame) -> Dataset:
        tables = self.tables | tables
        extra = {name: tables.pop(name) for name in self.extra}
        return Dataset(info or self.info, audio=self.audio, extra=extra, **tables)

    def exclude(self, participants: Iterable[str], reason: str) -> Dataset:
        """A copy in which these people are excluded; the report's flow states the reason."""
        people, names = self.participants.copy(), set(participants)
        if unknown := names - set(people["participant"]):
            raise EarmarkError(f"There is no participant {min(unknown)!r} to exclude.")
        people.loc[people["participant"].isin(names), ["status", "reason"]] = ["excluded", reason]
        return self.replace(participants=people)

    @cached_property
    def people(self) -> pd.DataFrame:
        """The participants who are analysed: those who completed."""
        return self.participants[self.participants["status"] == "completed"].reset_index(drop=True)

    def main_trials(self, task_type: str | None = "annotate") -> pd.DataFrame:
        """Completed people's main trials of a task or all, with factors, duration and log time."""
        trials = self.trials[self.trials["role"] == "main"]
        trials = trials[trials["task_type"] == task_type] if task_type else trials
        between = [name for name in self.info.between if name not in self.info.within]
        trials = trials.drop(columns=[*between, "duration"], errors="ignore")
        trials = trials.merge(self.people[["participant", *between]], on="participant")
        trials["log_seconds"] = np.log(trials["seconds"].where(trials["seconds"] > 0))
        of_stimulus = [name for name in self.info.stimulus_factors if name not in trials]
        return trials.merge(self.stimuli[["stimulus", "duration", *of_stimulus]], on="stimulus")

    def regions_of(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The annotations of these trials; `trial` is the row number in `trials`."""
        numbered = trials[TRIAL_KEY].assign(trial=np.arange(len(trials)))
        regions = self.annotations.drop(columns="trial", errors="ignore")
        regions = regions.merge(numbered, on=TRIAL_KEY)
        return regions.sort_values("trial", kind="stable", ignore_index=True)

    @cached_property
    def analysed(self) -> pd.DataFrame:
        """`main_trials("annotate")`: what scores, agreement and models are computed on."""
        return self.main_trials()

    @cached_property
    def regions(self) -> pd.DataFrame:
        """The annotations of `analysed`."""
        return self.regions_of(self.analysed)

    @cached_property
    def labels(self) -> list[str]:
        """The study's classes, then any other label in the truth or the answers."""
        seen = {*self.events["label"].unique(), *self.annotations["label"].unique()}
        return list(dict.fromkeys([*self.info.labels, *sorted(seen)]))

    @cached_property
    def offers(self) -> Offers:
        """Which of `labels` each row of `analysed` asked for."""
        return Offers(self.analysed, self.labels)

    @cached_property
    def with_truth(self) -> set[str]:
        """The stimuli whose events are known."""
        return set((self.stimuli if self.info.has_truth else self.events)["stimulus"])

    def in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table sorted by its factor columns, with levels in the design's order."""
        levels = self.info.factors
        keys = [positions(table[name], levels[name]) for name in table.columns if name in levels]
        return table.iloc[np.lexsort([np.arange(len(table)), *keys[::-1]])].reset_index(drop=True)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(t)} {name}" for name, t in self.tables.items() if len(t))
        return f"<Dataset {self.info.name}: {sizes or 'empty'}>"

    def _fill_in(self) -> None:
        trials, regions = self.trials, self.annotations
        if (trials["position"] < 0).any():
            counted = trials.groupby("participant").cumcount() + 1
            trials["position"] = trials["position"].where(trials["position"] >= 0, counted)
        if (regions["position"] < 0).any():
            key = [column for column in TRIAL_KEY if column != "position"]
            if trials.duplicated(key).any():
                raise EarmarkError("A stimulus comes twice to one person: give each `position`.")
            found = regions[key].merge(trials[TRIAL_KEY], on=key, how="left")
            regions["position"] = found["position"].fillna(-1).astype("int64")
        if (self.events["event"] < 0).any():
            self.events["event"] = self.events.groupby("stimulus").cumcount()
        used = pd.concat([trials["stimulus"], self.events["stimulus"]]).unique()
        if unlisted := sorted(set(used) - set(self.stimuli["stimulus"])):
            more = pd.DataFrame({"stimulus": unlisted})
            more = pd.concat([self.stimuli, more]) if len(self.stimuli) else more
            self.stimuli = conform("stimuli", more, self.info.stimulus_factors)

        def levels(factors: dict[str, list[str]], table: pd.DataFrame) -> dict[str, list[str]]:
            return {
                name: [*declared, *sorted(set(table[name].unique()) - {"", *declared})]
                for name, declared in factors.items()
            }

        self.info = replace(
            self.info,
            between=levels(self.info.between, self.participants),
            within=levels(self.info.within, trials[trials["role"] == "main"]),
        )

    def _infer_offers(self) -> None:
        """Exports once left out the labels that each level of `task` offered."""
        trials = self.main_trials()
        unused = never_used(trials, self.regions_of(trials), self.events)
        offered = {
            level: json.dumps([label for label in self.labels if label not in labels])
            for level, labels in unused.items()
        }
        of_person = self.participants.set_index("participant")
        levels = (
            self.trials["task"]
            if "task" in self.info.within
            else self.trials["participant"].map(of_person["task"])
        )
        self.trials["labels"] = levels.map(lambda level: offered.get(level, "")).astype(object)
        notes = [
            "The data does not say which labels each trial offered. Nobody with the task "
            f"“{level}” ever gave {few(labels)}, so that task is scored without."
            for level, labels in unused.items()
        ]
        self.info = replace(self.info, notes=[*self.info.notes, *notes])

    def _check(self) -> None:
        def refuse(name: str, wrong: pd.Series[bool], why: str) -> None:
            if wrong.any():
                row = self.tables[name].iloc[int(wrong.argmax())]
                shown = [c for c in ("participant", "stimulus", "onset", "offset") if c in row]
                cells = ", ".join(f"{column} {row[column]}" for column in shown)
                raise EarmarkError(f"The table {name}, row {wrong.argmax() + 1} ({cells}): {why}.")

        for name in self.extra:
            if name in SCHEMA or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise EarmarkError(
                    f"A task cannot name a table {name!r}. Use lower-case letters, digits and _, "
                    f"and none of {', '.join(SCHEMA)}."
                )
        people, trials = self.participants["participant"], self.trials
        refuse("participants", people.duplicated(), "this participant is listed twice")
        refuse("stimuli", self.stimuli["stimulus"].duplicated(), "this stimulus is listed twice")
        refuse("trials", ~trials["participant"].isin(people), "no such participant is listed")
        twice = trials.duplicated(TRIAL_KEY) & (trials["role"] == "main")
        refuse("trials", twice, "this trial is listed twice")
        for text in trials["labels"].unique():
            offered_labels(text)
        listed = trials[TRIAL_KEY].drop_duplicates().assign(listed=True)
        found = self.annotations[TRIAL_KEY].merge(listed, on=TRIAL_KEY, how="left")["listed"]
        refuse("annotations", found.isna(), "no such trial is listed")
        for name in ("events", "annotations"):
            table = self.tables[name]
            refuse(name, table["offset"] < table["onset"], "the region ends before it starts")
            refuse(name, table["onset"] < 0, "the region starts before 0")
            refuse(name, table["offset"] > MAX_SECONDS, "times must be seconds, within a week")
            low, high = table["low_hz"], table["high_hz"]
            refuse(name, low.isna() != high.isna(), "give both low_hz and high_hz, or neither")
            refuse(name, (low < 0) | (high <= low), "low_hz must be from 0 to below high_hz")
