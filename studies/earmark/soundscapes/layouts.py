"""Finding a bank's files, classes and credits in a folder, as people keep them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from earmark.audio.decode import SUFFIXES
from earmark.base import EarmarkError

if TYPE_CHECKING:
    import pandas as pd

FILE_HEADINGS = ["filename", "slice_file_name", "fname", "path", "recording", "clip", "audio"]
CREDIT_COLUMNS = ["credit", "attribution", "author", "licence", "license", "source", "url"]
TABLE_SUFFIXES = {".csv", ".tsv"}
MANIFEST = ".earmark-files.json"
MOST_FILES = 200_000
_LABEL_HEADINGS = ["category", "class", "class name", "event label"]
_CREDIT_FILE = re.compile(r"[^.]*(licen[cs]e|credit|attribution|copying)[^.]*(\.txt|\.md)?", re.I)
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


class Credit(TypedDict):
    file: str
    credit: str


def composed(text: str) -> str:
    """macOS stores an accent apart from its letter, and tables do not."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """What two typings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def listed(names: Iterable[object], limit: int = 12) -> str:
    texts = list(map(str, names))
    return ", ".join(texts[:limit]) + (f" and {len(texts) - limit} more" * (len(texts) > limit))


def _is_stray(folder: Path) -> bool:
    """Hidden, the system's, or a set of stimuli that was written here earlier."""
    return folder.name[0] == "." or folder.name in _SYSTEM_FOLDERS or (folder / MANIFEST).exists()


class Folder:
    """The files under a folder, without hidden and system ones, as sorted relative paths."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise EarmarkError(f"There is no folder {root}.")
        self.root = root
        self.files: list[Path] = []
        for parent, folders, names in os.walk(root, followlinks=True):
            folders[:] = [f for f in folders if not _is_stray(Path(parent, f))]
            inside = Path(parent).relative_to(root)
            self.files += [inside / name for name in names if not name.startswith((".", "~$"))]
            if len(self.files) > MOST_FILES:
                raise EarmarkError(f"{root} holds more than the limit of {MOST_FILES} files.")
        self.files.sort(key=lambda file: composed(file.as_posix()))
        self.audio = [file for file in self.files if file.suffix.lower() in SUFFIXES]
        self._named: dict[str, list[Path]] = defaultdict(list)
        for file in self.audio:
            for name in {file.as_posix(), file.with_suffix("").as_posix()}:
                parts = folded(name).split("/")
                for start in range(len(parts)):
                    self._named["/".join(parts[start:])].append(file)

    def require_audio(self) -> None:
        if not self.audio:
            raise EarmarkError(f"{self.root} holds no WAV, FLAC, OGG, MP3, M4A or AIFF file.")

    def find(self, name: str, where: str) -> Path:
        """The audio file that a table means, in any case, with or without folder or extension."""
        parts = folded(name).replace("\\", "/").split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        found = next((self._named[tail] for tail in tails if tail in self._named), [])
        found = [file for file in found if file.as_posix() == name] or found
        if not found:
            raise EarmarkError(f"{where}: there is no audio file {name!r} in {self.root}.")
        if len(found) > 1:
            raise EarmarkError(f"{where}: {name!r} could be {listed(found)}. Give its whole path.")
        return found[0]

    def credit_texts(self) -> list[Credit]:
        """LICENSE, CREDITS.txt and their like, whole."""
        files = [file for file in self.files if _CREDIT_FILE.fullmatch(file.name)]
        if not files:
            return []
        from earmark.formats.tables import read_text

        return [
            Credit(file=file.as_posix(), credit=read_text(self.root / file).strip())
            for file in files
        ]


def rows_of(table: "pd.DataFrame") -> Iterator[tuple[dict[str, str], str]]:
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
                f"No class is known for {listed(loose or audio, 3)} in {root}. Keep each class in "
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
        from earmark.formats.tables import read_table

        aliases = {"file": FILE_HEADINGS, "label": _LABEL_HEADINGS}
        try:
            table = read_table(folder.root / path, ["file"], ["label", *CREDIT_COLUMNS], aliases)
        except EarmarkError as error:
            if "there is no column" not in str(error) and not str(error).endswith("is empty."):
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
