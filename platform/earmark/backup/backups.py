"""A whole site in one ZIP file: the database, the stored files and the secret key."""

import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from django.apps import apps
from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone
from django.utils.crypto import salted_hmac
from filelock import FileLock

from earmark.backup import snapshots, withdrawals
from earmark.base import EarmarkError, Progress
from earmark.collect import erasure
from earmark.design.reading import stays_inside
from earmark.jobs.models import Job
from earmark.storage import files, scratch
from earmark.storage.disk import files_below, written_whole

MANIFEST, DATABASE, SECRET, FILES = "backup.json", "database.sqlite3", "secret-key", "files/"
SIGNS_OF_USE = ("collect.Study", "finder.Session", "auth.User")


class Restored(NamedTuple):
    made_at: str
    # A backup of the data that was replaced.
    replaced: Path | None
    advice: str


def _key_mark() -> str:
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()


def _key_is_given() -> bool:
    return bool(os.environ.get("EARMARK_SECRET_KEY"))


def back_up(path: Path, progress: Progress) -> None:
    if path.exists():
        raise EarmarkError(f"{path} exists already. Name a new file.")
    with _writing(path) as archive:
        # Before and after the database, so that a file it names is here even if it is being
        # erased or has only just been made.
        _add_new_files(archive, progress)
        _add_database(archive)
        _add_new_files(archive, progress)


@contextmanager
def _writing(path: Path) -> Iterator[zipfile.ZipFile]:
    with (
        scratch.beside(path) as folder,
        written_whole(path.absolute(), folder) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        yield archive


def _add_new_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    have = set(archive.namelist())
    names = [name for name in files.names() if FILES + name not in have]
    for done, name in enumerate(names, 1):
        with suppress(FileNotFoundError):
            archive.write(files.local_file(name), FILES + name)
        progress(len(have) + done, len(have) + len(names))


def _add_database(archive: zipfile.ZipFile) -> None:
    about = {"format": 1, "earmark": version("earmark"), "key": _key_mark()}
    archive.writestr(MANIFEST, json.dumps(about | {"made_at": f"{timezone.now():%F %T} UTC"}))
    with scratch.folder() as folder:
        try:
            snapshots.save(folder / DATABASE)
        except (DatabaseError, sqlite3.Error) as error:
            raise EarmarkError(f"The database could not be copied: {error}") from error
        archive.write(folder / DATABASE, DATABASE)
    if not _key_is_given():
        archive.writestr(SECRET, settings.SECRET_KEY)


def restore(path: Path, replace: bool, progress: Progress) -> Restored:
    """All or nothing. Data that it replaces is first saved to a backup of its own.

    Whoever this site knows to have withdrawn stays withdrawn.
    """
    _check_replaceable(replace)
    with scratch.folder() as folder:
        about = _unpack(path, folder, progress)
        try:
            snapshots.refuse_if_later(folder / DATABASE)
            withdrawals.erase(folder / DATABASE, erasure.record_withdrawals())
            with snapshots.opened(folder / DATABASE) as alias:
                replaced = _swap(folder, alias, replace, progress)
        except (DatabaseError, sqlite3.Error) as error:
            raise EarmarkError(f"{path} was not restored, and nothing changed: {error}") from error
        return Restored(about["made_at"], replaced, _restore_key(folder, about["key"]))


def _check_replaceable(replace: bool) -> bool:
    """Gives whether the site has data, and refuses to go on over it without `replace`."""
    in_use = any(apps.get_model(name)._base_manager.exists() for name in SIGNS_OF_USE)
    if in_use and not replace:
        raise EarmarkError("This site has data. Use --replace, or restore to a new EARMARK_HOME.")
    return in_use


def _unpack(path: Path, folder: Path, progress: Progress) -> dict[str, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > shutil.disk_usage(folder).free / 2:
                raise EarmarkError(
                    f"Restoring {path} needs twice its size free in {folder.parent}."
                )
            if archive.getinfo(MANIFEST).file_size > 10_000 or not archive.getinfo(DATABASE):
                raise ValueError
            about = json.loads(archive.read(MANIFEST))
            if about["format"] != 1 or not all(stays_inside(m.filename) for m in members):
                raise ValueError
            for done, member in enumerate(members, 1):
                archive.extract(member, folder)
                progress(done, len(members))
            return {name: str(about[name]) for name in ("made_at", "key")}
    except zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError:
        raise EarmarkError(f"{path} is damaged, or `earmark backup` did not make it.") from None


def _swap(folder: Path, alias: str, replace: bool, progress: Progress) -> Path | None:
    present = set(files.names())
    restored = {path.relative_to(folder / FILES).as_posix() for path in files_below(folder / FILES)}
    replaced = settings.HOME / f"replaced-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    is_loaded = False
    try:
        files.publish(folder / FILES, "")
        with snapshots.held_still():
            # With writers held, so that no answer falls between the two backups.
            if in_use := _check_replaceable(replace):
                back_up(replaced, progress)
            # A job may be in the middle of storing files.
            is_idle = not Job.objects.filter(state=Job.State.RUNNING).exists()
            withdrawn = erasure.record_withdrawals()
            snapshots.load(alias)
            erasure.repeat_withdrawals(withdrawn)
            erasure.purge_copies()
            is_loaded = True
    finally:
        if not is_loaded:
            replaced.unlink(missing_ok=True)
            _remove(restored - present)
    if in_use and is_idle:
        _remove(present - restored)
    return replaced if in_use else None


def _remove(names: set[str]) -> None:
    for name in names:
        if not name.startswith(f"{erasure.WITHDRAWALS}/"):
            files.remove(name)


def purge_replaced() -> None:
    """Take whoever has withdrawn out of the backups that restores left on this machine."""
    for path in settings.HOME.glob("replaced-*.zip"):
        with FileLock(settings.HOME / "replaced.lock"):
            withdrawn = erasure.record_withdrawals()
            if withdrawn and withdrawn & _people_in(path, path.stat().st_mtime_ns):
                _write_again_without(path, withdrawn)


@cache
def _people_in(path: Path, changed_at: int) -> set[str]:
    with scratch.folder() as folder, zipfile.ZipFile(path) as archive:
        return withdrawals.people_in(Path(archive.extract(DATABASE, folder)))


def _write_again_without(path: Path, withdrawn: set[str]) -> None:
    with scratch.folder() as folder:
        _unpack(path, folder, lambda done, total: None)
        withdrawals.erase(folder / DATABASE, withdrawn)
        with _writing(path) as archive:
            parts = [folder / name for name in (MANIFEST, DATABASE, SECRET)]
            for part in filter(Path.exists, [*parts, *files_below(folder / FILES)]):
                archive.write(part, part.relative_to(folder))


def _restore_key(folder: Path, mark: str) -> str:
    if mark == _key_mark():
        return ""
    if _key_is_given() or not (folder / SECRET).exists():
        return (
            "The backup's site had another secret key. Set EARMARK_SECRET_KEY to it, or logins "
            "and signed links from before will not work."
        )
    with written_whole(settings.HOME / SECRET) as file:
        file.write((folder / SECRET).read_bytes())
    return "The secret key came from the backup. Restart Earmark if it is running."
