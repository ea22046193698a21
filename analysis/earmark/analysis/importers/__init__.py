"""Annotations collected elsewhere. Each reader gives an `Imported`; `assemble` does the rest."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from earmark.analysis.importers.assemble import UNLABELLED, Imported, assemble, never_true
from earmark.analysis.importers.jams import read_jams
from earmark.analysis.importers.label_studio import read_label_studio
from earmark.analysis.importers.own_export import read_export
from earmark.analysis.importers.rating_sheet import read_rating_sheet
from earmark.analysis.importers.sheet import read_sheet
from earmark.analysis.importers.tag_sheet import read_tag_sheet
from earmark.audio.decode import SUFFIXES, probe
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.names import Recordings, files_under, usual_spellings
from earmark.formats.reading import Reading
from earmark.formats.tables import NoColumn
from earmark.formats.truth import TruthReader, unused_note


def load(
    path: Path, truth: Path | None, audio: Path | None, interactions: bool, reading: Reading
) -> dict[str, Any]:
    """The arguments of a `Dataset`."""
    if not path.exists():
        raise EarmarkError(f"{path}: there is no such file or folder.")
    if (path / "study.json").is_file():
        if truth or audio:
            raise EarmarkError(f"{path} is an Earmark export, which has its own truth and audio.")
        return read_export(path, interactions)
    if (path / "annotations.csv").is_file():
        if (path / "participants.csv").is_file():
            raise EarmarkError(
                f"{path} looks like an Earmark export without its study.json. Put that file back, "
                "or name annotations.csv itself to analyse every row in it."
            )
        imported = read_sheet(path / "annotations.csv")
        truth = truth or next(path.glob("events.csv"), None)
    elif path.is_dir():
        if not (files := [path / file for file in files_under(path, {".jams"})]):
            raise EarmarkError(
                f"{path} holds no study.json, annotations.csv or .jams file. "
                "For a CSV or a Label Studio export, name the file."
            )
        imported = read_jams(files)
    elif path.suffix.lower() == ".jams":
        imported = read_jams([path])
    elif path.suffix.lower() == ".json":
        imported = read_label_studio(path)
    else:
        imported = _read_table(path, reading)
    if imported.trials.empty:
        raise EarmarkError(f"{path} holds no annotator's answer.")
    sounds = _audio_in(audio or (path if path.is_dir() else None))
    if truth:
        _add_truth(imported, truth, reading, sounds)
    return assemble(imported, path.resolve().stem, sounds)


def _read_table(path: Path, reading: Reading) -> Imported:
    """Of regions, or else of answers on whole clips."""
    try:
        return read_sheet(path)
    except NoColumn:
        # Only soft tags need a threshold.
        rated = read_rating_sheet(path) if reading.min_confidence is None else None
        if imported := rated or read_tag_sheet(path, reading):
            return imported
        raise


def _audio_in(folder: Path | None) -> Callable[[str], Path | None]:
    if folder is None:
        return lambda stimulus: None
    names = {file.as_posix(): folder / file for file in files_under(folder, SUFFIXES)}
    files = {unquote(name): file for name, file in names.items()} | names
    recordings = Recordings(files, folder.resolve().name)
    return lambda stimulus: files.get(recordings.find(stimulus, folder) or "")


def _add_truth(
    found: Imported, path: Path, reading: Reading, audio: Callable[[str], Path | None]
) -> None:
    def duration(stimulus: str) -> float | None:
        return probe(sound).duration if (sound := audio(stimulus)) else None

    annotated = set(found.trials["stimulus"])
    classes = set(usual_spellings(found.regions["label"]).values()) - {""}
    classes |= set(found.info.get("labels", ()))
    reading = replace(reading, classes=sorted(classes) or [UNLABELLED])
    reader = TruthReader(Recordings(annotated), annotated, reading, duration)
    notes = found.info.setdefault("notes", [])
    if path.is_dir():
        files = files_under(path)
        truth = reader.from_folder(path, files, holds_truth=True)
        notes += unused_note(path, files, truth.used)
    else:
        only = min(annotated) if len(annotated) == 1 else None
        truth = reader.from_file(path, only, may_be_weak=True)
    if not truth.covered:
        raise EarmarkError(
            f"{path} has the truth of no annotated recording, such as {min(annotated)!r}. "
            + " ".join(truth.notes or ["Name each label file as its recording."])
        )
    notes += truth.notes
    if lacking := sorted(annotated - truth.covered):
        notes.append(f"{path.name} has no truth for {few(lacking, 3)}.")
    found.events, found.clip_labels = truth.events, truth.clip_labels or {}
    found.with_truth = set() if truth.clip_labels else truth.covered
    true = {*truth.events["label"], *chain(*found.clip_labels.values())}
    if never := never_true(found.info.get("labels", ()), true):
        notes.append(f"{path.name} has {few(never)} in no clip, so every such tag is false.")
    if truth.clip_labels and len(found.regions):
        notes.append(f"{path.name} has no times, so regions cannot be scored against it.")
