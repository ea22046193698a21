"""Names as people type them, and the recording that a name means."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from earmark.audio.decode import SUFFIXES
from earmark.base import EarmarkError
from earmark.base.wording import few

MOST_FILES = 200_000
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def composed(text: str) -> str:
    """macOS stores an accent apart from its letter, and tables do not."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """What two typings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Each text, and the commonest of those that are the same name."""
    usual: dict[str, str] = {}
    return {text: usual.setdefault(folded(text), text) for text, _ in Counter(texts).most_common()}


def files_under(
    root: Path, suffixes: Collection[str] | None = None, skip_marked: str | None = None
) -> list[Path]:
    """Sorted relative paths, but for hidden and system ones and folders that hold `skip_marked`."""

    def is_skipped(folder: Path) -> bool:
        marked = skip_marked is not None and (folder / skip_marked).exists()
        return folder.name[0] == "." or folder.name in _SYSTEM_FOLDERS or marked

    if not root.is_dir():
        raise EarmarkError(f"There is no folder {root}.")
    files: list[Path] = []
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = [folder for folder in folders if not is_skipped(Path(parent, folder))]
        inside = Path(parent).relative_to(root)
        files += [inside / name for name in names if not name.startswith((".", "~$"))]
        if len(files) > MOST_FILES:
            raise EarmarkError(f"{root} holds more than the limit of {MOST_FILES} files.")
    files = [file for file in files if suffixes is None or file.suffix.lower() in suffixes]
    return sorted(files, key=lambda file: composed(file.as_posix()))


def recording_name(name: str) -> str:
    """A recording's name without its audio suffix, so that tables and files meet."""
    stem, dot, suffix = name.replace("\\", "/").rpartition(".")
    return stem if dot + suffix.lower() in SUFFIXES else name


def _parts(name: str) -> tuple[str, ...]:
    parts = recording_name(folded(name)).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", "..")) or ("",)


class Recordings:
    """Finds recordings by name: in any case, and with or without folder or audio suffix.

    `names` are paths within a folder, and `folder` is that folder's own name.
    """

    def __init__(self, names: Iterable[str], folder: str = "") -> None:
        self._parts = {name: _parts(f"{folder}/{name}") for name in names}
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name, parts in self._parts.items():
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(name)

    def find(self, name: str, where: object) -> str | None:
        """The recording that shares most of this path's end."""
        if name in self._parts:
            return name
        parts = _parts(name)
        endings = (parts[start:] for start in range(len(parts)))
        found = next((self._by_ending[e] for e in endings if e in self._by_ending), [])
        if len(found) > 1:
            suffix = Path(folded(name)).suffix
            found = [one for one in found if Path(one).suffix.lower() == suffix] or found
            found = [one for one in found if _parts(one) == parts] or found
        if len(found) > 1:
            raise EarmarkError(f"{where}: {name!r} could be {few(found)}. Give its whole path.")
        return found[0] if found else None

    def match(self, names: Iterable[str], where: object) -> dict[str, str]:
        """The recording of each name that has one. The names come from one table or folder.

        Where they use one file name in several folders, as in siteA/1.wav and siteB/1.wav, the
        folder is part of the name.
        """
        given = {name: _parts(name) for name in names}
        folders: dict[str, set[str]] = defaultdict(set)
        for parts in given.values():
            folders[parts[-1]].update(parts[-2:-1])
        named_folders = set().union(*folders.values())
        folders_matter = any(len(of_name) > 1 for of_name in folders.values())
        claims = defaultdict(list)
        for name, parts in given.items():
            if (found := self.find(name, where)) is not None:
                own = self._parts[found][-2:-1]
                elsewhere = own and own[0] in named_folders and parts[-2:-1] not in ((), own)
                if not (folders_matter and elsewhere):
                    claims[found].append(name)
        matched: dict[str, str] = {}
        for found, claimants in claims.items():
            longest = max((given[name] for name in claimants), key=len)
            if any(given[name] != longest[-len(given[name]) :] for name in claimants):
                raise EarmarkError(
                    f"{where}: {found} could be {few(claimants)}. Keep the recordings in "
                    "folders of the same names, or remove the labels of the others."
                )
            matched |= dict.fromkeys(claimants, found)
        return matched
