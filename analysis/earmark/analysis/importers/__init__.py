"""Annotations collected elsewhere. Each reader gives an `Imported`; `assemble` does the rest."""

from pathlib import Path

from earmark.analysis.dataset import Dataset
from earmark.analysis.export import read_export
from earmark.analysis.importers.assemble import assemble, files_in
from earmark.analysis.importers.jams import read_jams
from earmark.analysis.importers.label_studio import read_label_studio
from earmark.analysis.importers.sheet import read_sheet, read_truth
from earmark.base import EarmarkError


def load(path: Path, truth: Path | None, audio: Path | None, interactions: bool) -> Dataset:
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
        if not (files := files_in(path, {".jams"})):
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
        imported = read_sheet(path)
    if truth:
        imported.events, imported.with_truth = read_truth(truth)
    if audio and not audio.is_dir():
        raise EarmarkError(f"{audio}: there is no such folder of audio.")
    return assemble(imported, path.resolve().stem, audio or (path if path.is_dir() else None))
