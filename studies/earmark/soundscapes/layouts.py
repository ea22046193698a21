"""Finding a bank's files, classes and credits in a folder, as people keep them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

lazy import pandas as pd

from earmark.audio.decode import SUFFIXES
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.names import Recordings, composed, files_under, folded
lazy from earmark.formats.tables import NoColumn, read_table, read_text

FILE_HEADINGS = ["filename", "slice_file_name", "fname", "path", "recording", "clip", "audio"]
CREDIT_COLUMNS = ["credit", "attribution", "author", "licence", "license", "source", "url"]
TABLE_SUFFIXES = {".csv", ".tsv"}
MANIFEST = ".earmark-files.json"
_LABEL_HEADINGS = ["category", "class", "class name", "event label"]
_CREDIT_FILE = re.compile(r"[^.]*(licen[cs]e|credit|attribution|copying)[^.]*(\.txt|\.md)?", re.I)


class Credit(TypedDict):
    file: str
    credit: str


class Folder:
    """The files under a folder, as sorted relative paths, but for stimuli written there earlier."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = files_under(root, skip_marked=MANIFEST)
        self.audio = [file for file in self.files if file.suffix.lower() in SUFFIXES]
        self.recordings = Recordings((file.as_posix() for file in self.audio), root.resolve().name)

    def require_audio(self) -> None:
        if not self.audio:
            raise EarmarkError(f"{self.root} holds no WAV, FLAC, OGG, MP3, M4A or AIFF file.")

    def find(self, name: str, where: str) -> Path:
        """The audio file that a table means, in any case, with or without folder or extension."""
        if (found := self.recordings.find(name, where)) is None:
            raise EarmarkError(f"{where}: there is no audio file {name!r} in {self.root}.")
        return Path(found)

    def credit_texts(self) -> list[Credit]:
        """LICENSE, CREDITS.txt and their like, whole."""
        files = [file for file in self.files if _CREDIT_FILE.fullmatch(file.name)]
        if not files:
            return []

        return [
            Credit(file=file.as_posix(), credit=read_text(self.root / file).strip())
            for file in files
        ]


def rows_of(table: pd.DataFrame) -> Iterator[tuple[dict[str, str], str]]:
    """Each row of a `read_table` table, and where it stands."""
    for line, cells in zip(table.index, table.to_numpy(), strict=True):
        yield dict(zip(table.columns, cells, strict=True)), f"{table.attrs['path']}, line {line}"


def row_credit(row: dict[str, str]) -> str:
    return "; ".join(row[column] for column in CREDIT_COLUMNS if row.get(column))


def read_bank(root: Path, skip: Path) -> tuple[dict[Path, str], list[Credit]]:
    """Each file's class, from a table or else its top folder, and the credits.

    `skip` is the background, which may be kept inside the bank.
    """
    folder = Folder(root)
    folder.require_audio()
    labels, credits, passed_over = _read_tables(folder)
    skip = Path(os.path.relpath(skip.resolve(), root.resolve()))
    if not labels:
        audio = [file for file in folder.audio if not file.is_relative_to(skip)]
        loose = [file for file in audio if len(file.parts) == 1]
        labels = {file: composed(file.parts[0]) for file in audio}
        # ESC-50 and UrbanSound8K keep every class under audio/, so their table must be read.
        if loose or set(labels.values()) <= {"audio"}:
            raise EarmarkError(
                f"No class is known for {few(loose or audio, 3)} in {root}. Keep each class in "
                "a folder of its own, or add a CSV table with the columns `file` and `label`."
                + "".join(f"\n{error}" for error in passed_over)
            )
    return labels, folder.credit_texts() + credits


def _read_tables(folder: Folder) -> tuple[dict[Path, str], list[Credit], list[EarmarkError]]:
    labels: dict[Path, str] = {}
    credits, passed_over = [], []
    spellings: dict[str, str] = {}
    for path in folder.files:
        if path.suffix.lower() not in TABLE_SUFFIXES or len(path.parts) > 2:
            continue
        aliases = {"file": FILE_HEADINGS, "label": _LABEL_HEADINGS}
        try:
            table = read_table(folder.root / path, ["file"], ["label", *CREDIT_COLUMNS], aliases)
        except EarmarkError as error:
            if not isinstance(error, NoColumn) and not str(error).endswith("is empty."):
                raise
            passed_over.append(error)
            continue
        if not {"label", *CREDIT_COLUMNS} & set(table):
            continue
        for row, where in rows_of(table):
            file = folder.find(row["file"], where)
            if credit := row_credit(row):
                credits.append(Credit(file=file.as_posix(), credit=credit))
            if "label" in row:
                label = composed(row["label"])
                label = spellings.setdefault(folded(label), label)
                if not label or labels.setdefault(file, label) != label:
                    raise EarmarkError(f"{where}: {file} needs exactly one class.")
    return labels, credits, passed_over
