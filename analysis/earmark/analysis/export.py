"""Writing a dataset as a folder, and reading that folder back."""

import json
import shutil
from collections import defaultdict
from dataclasses import asdict, fields
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from earmark.analysis.columns import NEEDED, SCHEMA
from earmark.analysis.dataset import Dataset
from earmark.analysis.folders import staged
from earmark.analysis.info import StudyInfo
from earmark.analysis.labelfiles import (
    REGION,
    SUFFIXES,
    jams_annotation,
    jams_text,
    read_json,
    write_labels,
)
from earmark.analysis.schema import kind_of
from earmark.base import EarmarkError, Progress
from earmark.formats.file_names import file_name
from earmark.formats.tables import fault, numbers, read_table, write_table

FORMAT_VERSION = 1
FORMATS = ("full", "csv", "jams", "audacity", "raven", "dcase")
ASIDE = "practice_and_checks"
_SIGNATURE = "earmark-export"
_FLAGS = {"true": 1, "1": 1, "yes": 1, "false": 0, "0": 0, "no": 0, "": 0}


def write_export(
    dataset: Dataset, out: Path | str, format: str = "full", *, progress: Progress | None = None
) -> None:
    """Write the tables and `study.json`, with what `format` adds: see FORMATS."""
    if format not in FORMATS:
        raise EarmarkError(f"There is no export format {format!r}. Use: {', '.join(FORMATS)}.")
    tables = dataset.tables
    tables["participants"] = dataset.participants.drop(columns="source_id", errors="ignore")
    owned = [*(f"{name}.csv" for name in SCHEMA), "audio", ASIDE, *FORMATS[2:]]
    with staged(Path(out), "study.json", _SIGNATURE, owned) as folder:
        description = {
            "format": _SIGNATURE,
            "format_version": FORMAT_VERSION,
            "study": asdict(dataset.info),
            "columns": {n: {c: kind_of(t[c]) for c in t.columns} for n, t in tables.items()},
        }
        (folder / "study.json").write_text(json.dumps(description, indent=2, default=str))
        for name, table in tables.items():
            counts = {c: "Int64" for c in table.columns if _whole_numbers(table[c])}
            table, aside = table.astype(counts), _set_aside(dataset, name)
            write_table(table[~aside], folder / f"{name}.csv")
            if aside.any():
                (folder / ASIDE).mkdir(exist_ok=True)
                write_table(table[aside], folder / ASIDE / f"{name}.csv")
        if format in ("full", "jams"):
            _write_jams(dataset, folder / "jams")
        elif format != "csv":
            _write_label_files(dataset, folder / format, format)
        if format == "full":
            _copy_audio(dataset, folder, progress)


def _set_aside(dataset: Dataset, name: str) -> "pd.Series[bool]":
    """The rows of practice and check scenes, which nobody should pool by accident."""
    table, stimuli = dataset.tables[name], dataset.stimuli
    if name == "events":
        return table["stimulus"].isin(stimuli["stimulus"][stimuli["role"] != "main"])
    if name in ("stimuli", "trials", "annotations"):
        return table["role"] != "main"
    return pd.Series(False, index=table.index)


def _whole_numbers(column: "pd.Series[Any]") -> bool:
    counted = column.name in ("polyphony", "block", "position", "correct", "total")
    return counted and column.dtype.kind == "f" and bool((column.dropna() % 1 == 0).all())


def _answers(dataset: Dataset) -> list[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """Each analysed trial, of any type, with its regions."""
    answers: list[Any] = []
    for task_type in dataset.trials["task_type"].unique():
        trials = dataset.main_trials(task_type)
        regions = _grouped(dataset.regions_of(trials)[["trial", *REGION, "proximity"]], "trial")
        answers += [(trial, regions[i]) for i, trial in enumerate(_records(trials))]
    return answers


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """`to_dict("records")`, without its check of every cell's type."""
    names, columns = list(table.columns), (column.tolist() for _, column in table.items())
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _grouped(table: pd.DataFrame, key: str) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in _records(table):
        groups[row[key]].append(row)
    return groups


def _write_jams(dataset: Dataset, folder: Path) -> None:
    folder.mkdir()
    truth, found = _grouped(dataset.events, "stimulus"), defaultdict(list)
    source = "simulated participant" if dataset.info.simulated else "participant"
    for trial, regions in _answers(dataset):
        kept = ["position", "seconds", *dataset.info.factors]
        sandbox = {key: trial[key] for key in kept if pd.notna(trial[key])}
        annotator = {"participant_id": trial["participant"]}
        found[trial["stimulus"]].append(jams_annotation(regions, source, annotator, sandbox))
    main = dataset.stimuli[dataset.stimuli["role"] == "main"]
    for name, duration in zip(main["stimulus"], main["duration"], strict=True):
        first = [jams_annotation(truth[name], "truth")] if name in dataset.with_truth else []
        text = jams_text(first + found[name], duration, name)
        (folder / f"{file_name(name)}.jams").write_text(text)


def _write_label_files(dataset: Dataset, folder: Path, format: str) -> None:
    truth = _grouped(dataset.events[~_set_aside(dataset, "events")], "stimulus")
    files = [(stimulus, "truth", rows) for stimulus, rows in truth.items()]
    files += [
        (t["stimulus"], f"{t['participant']}_{t['position']}", r) for t, r in _answers(dataset)
    ]
    for stimulus, name, rows in files:
        path = folder / file_name(stimulus) / f"{file_name(name)}{SUFFIXES[format]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_labels(map(itemgetter(*REGION), rows), path, format, recording=f"{stimulus}.wav")


def _copy_audio(dataset: Dataset, folder: Path, progress: Progress | None) -> None:
    for done, (stimulus, role) in enumerate(dataset.stimuli[["stimulus", "role"]].to_numpy(), 1):
        if source := dataset.audio(stimulus):
            home = folder / "audio" if role == "main" else folder / ASIDE / "audio"
            home.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, home / f"{file_name(stimulus)}{source.suffix}")
        if progress:
            progress(done, len(dataset.stimuli))


def read_typed(path: Path, name: str, kinds: dict[str, str] | None = None) -> pd.DataFrame:
    """One of the dataset's tables, with its numbers and flags converted."""
    kinds = {column: kind for column, (kind, _) in SCHEMA[name].items()} | (kinds or {})
    required = [column for column, (_, default) in SCHEMA[name].items() if default is NEEDED]
    table = read_table(path, required, [column for column in kinds if column not in required])
    converted: dict[str, Any] = {}
    for column in table.columns:
        if kinds.get(column) == "flag":
            flags = table[column].map(lambda cell: _FLAGS.get(cell.casefold()))
            if flags.isna().any():
                raise fault(table, flags.isna().idxmax(), f"{column} must be true or false.")
            converted[column] = flags.astype(bool)
        elif kinds.get(column, "text") != "text":
            values = numbers(table, column, required=column in required)
            whole = kinds[column] == "whole" and (values % 1 == 0).all()
            converted[column] = values.astype("int64") if whole else values
    return table.assign(**converted)


def read_export(folder: Path, interactions: bool = True) -> Dataset:
    path = folder / "study.json"
    description = read_json(path)
    try:
        if description["format_version"] != FORMAT_VERSION:
            raise EarmarkError(
                f"{path} has format version {description['format_version']}; this Earmark reads "
                f"version {FORMAT_VERSION}. Upgrade Earmark."
            )
        study, kinds = description["study"], description["columns"]
        info = StudyInfo(**{f.name: study[f.name] for f in fields(StudyInfo) if f.name in study})
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise EarmarkError(f"{path} does not describe an Earmark export ({error!r}).") from error
    needed = ("participants", "trials", "annotations")
    tables = {name: read_typed(folder / f"{name}.csv", name, kinds.get(name)) for name in needed}
    searches = "search" in set(tables["trials"].get("task_type", ()))
    for name in SCHEMA:
        wanted = name != "interactions" or interactions or searches
        if name not in needed and wanted and (folder / f"{name}.csv").exists():
            tables[name] = read_typed(folder / f"{name}.csv", name, kinds.get(name))
    for name, table in tables.items():
        if (aside := folder / ASIDE / f"{name}.csv").exists():
            tables[name] = pd.concat([table, read_typed(aside, name, kinds.get(name))])
    files = [*folder.glob("audio/*"), *folder.glob(f"{ASIDE}/audio/*")]
    audio = {unquote(file.stem): file for file in files}
    return Dataset(info, audio=audio.get, **tables)
