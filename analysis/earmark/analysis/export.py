"""Writing a dataset as a folder."""

import json
import shutil
from collections import defaultdict
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from earmark.analysis.answer_cells import answers_in
from earmark.analysis.columns import ASIDE, FORMAT_VERSION
from earmark.analysis.conditions import tasks_of
from earmark.analysis.dataset import Dataset
from earmark.analysis.folders import staged
from earmark.analysis.labelfiles import write_labels
from earmark.analysis.schema import kind_of
from earmark.base import EarmarkError, Progress
from earmark.formats.file_names import file_name
from earmark.formats.jams import PROVENANCE, jams_annotation, jams_text
from earmark.formats.regions import BAND, REGION
from earmark.formats.tables import write_table
from earmark.formats.writing import SUFFIXES

FORMATS = ("full", "csv", "jams", "audacity", "raven", "dcase")
_SIGNATURE = "earmark-export"


def write_export(
    dataset: Dataset, out: Path | str, format: str = "full", *, progress: Progress | None = None
) -> None:
    """Write the tables and `study.json`, with what `format` adds: see FORMATS."""
    if format not in FORMATS:
        raise EarmarkError(f"There is no export format {format!r}. Use: {', '.join(FORMATS)}.")
    tables = dataset.tables
    tables["participants"] = dataset.participants.drop(columns="source_id", errors="ignore")
    owned = [*(f"{name}.csv" for name in tables), "audio", ASIDE, *FORMATS[2:]]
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


def _set_aside(dataset: Dataset, name: str) -> pd.Series[bool]:
    """The rows of practice and check scenes, which nobody should pool by accident."""
    table, stimuli = dataset.tables[name], dataset.stimuli
    if name == "events":
        return table["stimulus"].isin(stimuli["stimulus"][stimuli["role"] != "main"])
    if name in ("stimuli", "trials", "annotations", *dataset.extra) and "role" in table:
        return table["role"] != "main"
    return pd.Series(False, index=table.index)


def _whole_numbers(column: pd.Series[Any]) -> bool:
    counted = column.name in ("polyphony", "block", "position", "correct", "total", "prelabel")
    return counted and column.dtype.kind == "f" and bool((column.dropna() % 1 == 0).all())


def _answers(dataset: Dataset) -> list[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """Each analysed trial with its regions, but for those of tasks that mark none."""
    answers: list[Any] = []
    questions = dataset.info.task_questions.get("annotate", [])
    tasks = tasks_of(dataset)
    for task_type in dataset.trials["task_type"].unique():
        if task_type in tasks and not tasks[task_type].marks_regions:
            continue
        trials = dataset.main_trials(task_type)
        columns = ["trial", *REGION, "proximity", *BAND]
        columns += [name for name in PROVENANCE if name in dataset.annotations]
        table = dataset.regions_of(trials)
        if questions:
            given = [answers_in(row, questions) for row in _records(table)]
            table["answers"] = pd.Series(given, table.index, dtype=object)
        regions = _grouped(table[[*columns, "answers"] if questions else columns], "trial")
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
    asked = dataset.info.task_questions.get("annotate")
    source = "simulated participant" if dataset.info.simulated else "participant"
    for trial, regions in _answers(dataset):
        kept = ["position", "seconds", *dataset.info.factors]
        sandbox = {key: trial[key] for key in kept if pd.notna(trial[key])}
        if trial["labels"]:
            sandbox["labels"] = json.loads(trial["labels"])
        annotator = {"participant_id": trial["participant"]}
        found[trial["stimulus"]].append(jams_annotation(regions, source, annotator, sandbox))
    main = dataset.stimuli[dataset.stimuli["role"] == "main"]
    for name, duration in zip(main["stimulus"], main["duration"], strict=True):
        first = [jams_annotation(truth[name], "truth")] if name in dataset.with_truth else []
        text = jams_text(
            first + found[name], duration, name, {"questions": asked} if asked else None
        )
        (folder / f"{file_name(name)}.jams").write_text(text)


def _write_label_files(dataset: Dataset, folder: Path, format: str) -> None:
    truth, main = _grouped(dataset.events, "stimulus"), dataset.stimuli["role"] == "main"
    names = dataset.stimuli["stimulus"][main]
    files = [(name, "truth", truth[name]) for name in names if name in dataset.with_truth]
    files += [
        (t["stimulus"], f"{t['participant']}_{t['position']}", r) for t, r in _answers(dataset)
    ]
    for stimulus, name, rows in files:
        path = folder / file_name(stimulus) / f"{file_name(name)}{SUFFIXES[format]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        regions = map(itemgetter(*REGION, *BAND), rows)
        write_labels(regions, path, format, recording=f"{stimulus}.wav")


def _copy_audio(dataset: Dataset, folder: Path, progress: Progress | None) -> None:
    for done, (stimulus, role) in enumerate(dataset.stimuli[["stimulus", "role"]].to_numpy(), 1):
        if source := dataset.audio(stimulus):
            home = folder / "audio" if role == "main" else folder / ASIDE / "audio"
            home.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, home / f"{file_name(stimulus)}{source.suffix}")
        if progress:
            progress(done, len(dataset.stimuli))
