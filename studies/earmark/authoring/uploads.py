"""The sounds, tables and pictures that a study is built from."""

import tempfile
from collections.abc import Iterable
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Count, Sum
from pydantic import BaseModel

from earmark.authoring import cleanup, drafts, study_jobs
from earmark.authoring.models import Upload
from earmark.base import EarmarkError, Progress
from earmark.collect.models import Study
from earmark.design.reading import MAX_TEXT_BYTES
from earmark.design.study import STUDY_FILE
from earmark.http.api import Refusal
from earmark.http.fields import MOST_FILE_BYTES
from earmark.jobs import queue
from earmark.storage import files, zips

MOST_STUDY_BYTES = 20 * 10**9
MOST_FILES = 50_000

Given = tuple[str, "File[bytes]"]
"""A file, and the path that it is to have in the study's folder."""


class Entry(BaseModel):
    """A file, or a folder with all that is below it."""

    path: str
    is_folder: bool
    files: int = 0
    size: int = 0


def listing(study: Study, folder: str = "") -> list[Entry]:
    start = f"{folder.strip('/')}/".lstrip("/")
    entries: dict[str, Entry] = {}
    for path, size in study.uploads.filter(path__startswith=start).values_list("path", "size"):
        name, slash, _ = path[len(start) :].partition("/")
        if name not in entries:
            entries[name] = Entry(path=start + name, is_folder=bool(slash))
        entries[name].files += 1
        entries[name].size += size
    return sorted(entries.values(), key=lambda entry: (not entry.is_folder, entry.path))


def is_hidden(path: str) -> bool:
    return any(part[0] == "." or part == "__MACOSX" for part in path.split("/"))


def is_text(path: str) -> bool:
    return "/" not in path and path.lower().endswith(drafts.TEXT_SUFFIXES)


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def read_text(file: IO[bytes], name: str) -> str:
    content = file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise EarmarkError(f"{name} is over the limit of {MAX_TEXT_BYTES // 1000} kB.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise EarmarkError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def add(study: Study, given: Iterable[Given], *, wait: bool = False) -> None:
    """Keep all the files or none, each in place of any with its path.

    Without `wait`, zip files are unpacked by a job.
    """
    drafts.require_unopened(study)
    named = {drafts.clean_path(path): file for path, file in given}
    named = {path: file for path, file in named.items() if not is_hidden(path)}
    for path, file in named.items():
        if file.size > MOST_FILE_BYTES:
            raise EarmarkError(f"{path} is over the limit of {MOST_FILE_BYTES // 10**9} GB.")
    texts = {path: read_text(file, path) for path, file in named.items() if is_text(path)}
    rows: list[Upload] = []
    try:
        for path, file in named.items():
            if is_zip(path):
                with zips.opened(file, path) as archive:
                    contents(archive, path)
            if path not in texts:
                rows.append(Upload(path=path, stored=drafts.new_stored_name(), size=file.size))
                default_storage.save(rows[-1].stored, file)
        _record(study, rows, texts)
    except BaseException:
        cleanup.release([row.stored for row in rows])
        raise
    if wait:
        unpack(study.id)
    elif any(map(is_zip, named)):
        queue.enqueue("unpack-uploads", study_jobs.key_of(study, "unpack"), study_id=study.id)


def _record(study: Study, rows: list[Upload], texts: dict[str, str], instead: int = 0) -> None:
    with drafts.changing(study) as draft:
        if instead:
            _delete(study.uploads.filter(id=instead).values_list("id", "stored"))
        for paths in batched((row.path for row in rows), 500):
            _delete(study.uploads.filter(path__in=paths).values_list("id", "stored"))
        for row in rows:
            row.study = study
        Upload.objects.bulk_create(rows, batch_size=500)
        held = study.uploads.aggregate(files=Count("id"), size=Sum("size", default=0))
        if held["files"] > MOST_FILES or held["size"] > MOST_STUDY_BYTES:
            raise EarmarkError(
                f"A study holds up to {MOST_FILES} files and {MOST_STUDY_BYTES // 10**9} GB."
            )
        if STUDY_FILE in texts:
            texts = drafts.with_name(texts, study.name)
        # A table that was stored among the texts gives way to a new one of its name.
        uploaded = {row.path for row in rows}
        kept = {name: text for name, text in draft.texts.items() if name not in uploaded}
        draft.texts = drafts.clean_texts(kept | texts)


def _delete(uploads: Iterable[tuple[int, str]]) -> None:
    stored = dict(uploads)
    for numbers in batched(stored, 500):
        Upload.objects.filter(id__in=numbers).delete()
    cleanup.release(list(stored.values()))


def remove(study: Study, path: str) -> None:
    """Remove a file, a text, or a folder with all that is below it."""
    path = drafts.clean_path(path)
    with drafts.changing(study) as draft:
        rows = study.uploads.filter(path__startswith=path).values_list("path", "id", "stored")
        found = [row[1:] for row in rows if f"{row[0]}/".startswith(f"{path}/")]
        if not found and path not in draft.texts:
            raise Refusal("not_found", f"{study} has no file or folder '{path}'.", 404)
        _delete(found)
        draft.texts.pop(path, None)
        drafts.clean_texts(draft.texts)


def contents(archive: ZipFile, path: str) -> dict[str, ZipInfo]:
    """Where each file of the zip at `path` goes: into one folder, unless it is a whole study."""
    entries = {
        drafts.clean_path(zips.name_of(entry)): entry
        for entry in archive.infolist()
        if not entry.is_dir()
    }
    entries = {name: e for name, e in entries.items() if not (is_hidden(name) or is_zip(name))}
    if not 0 < len(entries) <= MOST_FILES:
        raise EarmarkError(f"{path} holds {len(entries)} files. A study takes 1 to {MOST_FILES}.")
    tops = {name.rpartition("/")[0].partition("/")[0] for name in entries}
    top = tops.pop() if len(tops) == 1 else ""
    if PurePosixPath(top, STUDY_FILE).as_posix() in entries:
        return {name.removeprefix(f"{top}/"): entry for name, entry in entries.items()}
    folder = PurePosixPath(path).parent if top else PurePosixPath(path).with_suffix("")
    return {drafts.clean_path(str(folder / name)): entry for name, entry in entries.items()}


def unpack(study_id: int, progress: Progress | None = None) -> None:
    """The job that puts its contents in the place of each uploaded zip file."""
    waiting = Upload.objects.filter(study_id=study_id, path__iendswith=".zip").order_by("id")
    faults = []
    while upload := waiting.select_related("study").first():
        try:
            _unpack(upload, progress)
        except EarmarkError as error:
            faults.append(str(error))
            _delete([(upload.id, upload.stored)])
    if faults:
        raise EarmarkError("\n".join(faults))


def _unpack(upload: Upload, progress: Progress | None) -> None:
    rows, texts, paths = [], {}, {}
    with (
        zips.opened(files.local_file(upload.stored), upload.path) as archive,
        tempfile.TemporaryDirectory(prefix="earmark-") as scratch,
    ):
        entries = contents(archive, upload.path)
        for done, (path, entry) in enumerate(entries.items()):
            if is_text(path):
                texts[path] = read_text(archive.open(entry), path)
            else:
                rows.append(
                    Upload(path=path, stored=drafts.new_stored_name(), size=entry.file_size)
                )
                paths[rows[-1].stored] = zips.extract(archive, entry, Path(scratch, str(done)))
            if progress:
                progress(done, len(entries))
        try:
            files.store(paths)
            _record(upload.study, rows, texts, instead=upload.id)
        except BaseException:
            cleanup.release(list(paths))
            raise
