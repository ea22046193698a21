"""Reads an archive into this installation: all of it, or nothing."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, models, transaction
from pydantic import BaseModel

from earmark.authoring import cleanup, drafts, members, new_studies
from earmark.authoring.models import Draft, Member, Upload
from earmark.base import EarmarkError, Progress
from earmark.collect import erasure, studies
from earmark.collect.models import LogBatch, Participant, Response, Study, new_revision
from earmark.collect.studies import ARRIVING
from earmark.deliverables.archive import versions
from earmark.deliverables.archive.rows import Row, Rows
from earmark.deliverables.archive.tables import (
    BATCH,
    FORMAT,
    MANIFEST,
    Table,
    links_of,
    tables,
)
from earmark.deliverables.archive.versions import VERSION
from earmark.design.study import read_resolved
from earmark.jobs import queue
from earmark.jobs.models import Job
from earmark.recruit import audit
from earmark.storage import files, scratch, zips
from earmark.tasks.search.models import Session

LONGEST_ROW = 64 << 20
DAMAGE = (
    AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError,
    DataError, IntegrityError, ValidationError,
)  # fmt: skip


class Manifest(BaseModel):
    format: str
    version: int
    name: str
    rows: dict[str, int]
    files: int


def _manifest(archive: ZipFile, shown: str) -> Manifest:
    with suppress(*DAMAGE):
        given = json.loads(archive.open(MANIFEST).read(1 << 20))
        if given["format"] == FORMAT:
            if given["version"] in range(1, VERSION + 1):
                return Manifest(**given)
            raise EarmarkError(
                f"{shown} has archive version {given['version']}, and this Earmark reads up to "
                f"version {VERSION}. Upgrade Earmark."
            )
    raise EarmarkError(f"{shown} is not an archive of an Earmark study.")


def request(upload: File[bytes], name: str, owner: User) -> Job:
    """Keep an uploaded archive, and have a worker read it."""
    shown = Path(upload.name or "The archive").name
    with zips.opened(upload, shown) as archive:
        manifest = _manifest(archive, shown)
    new_studies.check_name(name.strip() or manifest.name)
    stored = default_storage.save(f"imports/{secrets.token_hex(16)}", upload)
    arguments = {"stored": stored, "shown": shown, "name": name, "owner_id": owner.id}
    return queue.enqueue("import-archive", f"import {stored}", **arguments)


def imports() -> models.QuerySet[Job]:
    return Job.objects.filter(function="import-archive").order_by("-id")


def run(stored: str, shown: str, name: str, owner_id: int, progress: Progress) -> dict[str, str]:
    owner = User.objects.get(id=owner_id)
    try:
        study = unpack(files.local_file(stored), name, owner, owner.username, progress, shown)
    except EarmarkError:
        files.remove(stored)
        raise
    files.remove(stored)
    return {"name": study.name}


def unpack(
    path: Path, name: str, owner: User | None, actor: str, progress: Progress, shown: str = ""
) -> Study:
    """A study that was open arrives paused, so that two sites do not both recruit for it."""
    shown = shown or path.name
    with zips.opened(path, shown) as archive:
        manifest = _manifest(archive, shown)
        importing = _Import(
            archive, manifest, new_studies.check_name(name.strip() or manifest.name), progress
        )
        try:
            return importing.complete(owner, actor)
        except BaseException as error:
            importing.undo()
            if isinstance(error, FieldDoesNotExist):
                raise EarmarkError(f"{shown} is from a newer Earmark. Upgrade this one.") from None
            if isinstance(error, DAMAGE):
                raise EarmarkError(f"{shown} is damaged, in {importing.reading}.") from None
            raise


def _clear_unfinished(twins: models.QuerySet[Study]) -> None:
    """An import that was cut short is cleared away, and a study that is really here is kept."""
    if twin := twins.first():
        if not twin.name.startswith(ARRIVING):
            raise EarmarkError(f"This site has that very study already, as {twin}.")
        studies.erase(twin)


class _Import:
    """Answers go in a batch at a time, so that other studies' participants never wait for them."""

    def __init__(self, archive: ZipFile, manifest: Manifest, name: str, progress: Progress) -> None:
        self.archive, self.manifest, self.name, self.progress = archive, manifest, name, progress
        # By today's name for each table, the archive's.
        self.names = {versions.table_today(n, manifest.version): n for n in manifest.rows}
        self.rows = Rows()
        self.uploads: dict[str, str] = {}
        self.study: Study | None = None
        self.reading, self.done = MANIFEST, 0

    def complete(self, owner: User | None, actor: str) -> Study:
        known = {table._meta.label_lower: table for table in tables()}
        if self.names.keys() - known.keys():
            raise FieldDoesNotExist
        study, state = self._begin()
        self._store_files(study)
        rest = [known[label] for label in known if label in self.names][1:]
        answers = [table for table in rest if table._meta.app_label in ("collect", "finder")]
        for table in answers:
            self._load(table, study)
        self._check_names(study)
        withdrawn = erasure.record_withdrawals()
        with transaction.atomic():
            for table in rest[len(answers) :]:
                self._load(table, study)
            study.name = new_studies.check_name(self.name)
            study.state = Study.State.PAUSED if state == Study.State.OPEN else state
            study.save()
            if owner:
                members.grant(study, owner, Member.Role.OWNER)
            audit.note(study, actor, "study imported")
            erasure.repeat_withdrawals(withdrawn)
        return study

    def undo(self) -> None:
        if self.study:
            studies.erase(self.study)
        cleanup.release(list(self.uploads.values()))

    def _begin(self) -> tuple[Study, str]:
        (row,) = self._rows(Study)
        study: Study = self.rows.make(Study, row)
        self.old_revision, self.old_prefix, state = study.revision, study.prefix, study.state
        if state not in Study.State.values or not re.fullmatch("[0-9a-f]{24}", study.revision):
            raise ValueError
        study.texts = self._renamed(study.texts)
        study.design = read_resolved(study.design).renamed(self.name).resolved()
        # Participants' links, with which they can withdraw, depend on the revision.
        study.revision = study.revision if study.opened_at else new_revision()
        _clear_unfinished(Study.objects.filter(revision=study.revision))
        study.name, study.state = ARRIVING + study.revision, Study.State.DRAFT
        study.save(force_insert=True)
        self.study, self.rows.ids[Study][row["id"]] = study, study.id
        return study, state

    def _renamed(self, texts: dict[str, str]) -> dict[str, str]:
        return texts if self.name == self.manifest.name else drafts.with_name(texts, self.name)

    def _step(self, count: int) -> None:
        self.done += count
        self.progress(self.done, self.manifest.files + sum(self.manifest.rows.values()))

    def _store_files(self, study: Study) -> None:
        self.reading = "its files"
        entries = [
            e for e in self.archive.infolist() if e.filename.startswith(("files/", "uploads/"))
        ]
        if len(entries) != self.manifest.files:
            raise ValueError
        for batch in batched(entries, 32):
            with scratch.folder() as folder:
                paths = {}
                for number, entry in enumerate(batch):
                    top, _, below = entry.filename.partition("/")
                    drafts.clean_path(below)
                    name = f"{study.prefix}/{below}"
                    if top == "uploads":
                        name = self.uploads[entry.filename] = drafts.new_stored_name()
                    paths[name] = zips.extract(self.archive, entry, folder / str(number))
                files.store(paths)
            self._step(len(paths))

    def _rows(self, table: Table) -> Iterator[Row]:
        label, count = self.names[table._meta.label_lower], 0
        self.reading = f"the table {label}"
        decode = json.JSONDecoder(parse_constant=int).decode
        lines: IO[bytes]
        with self.archive.open(f"rows/{label}.jsonl") as lines:
            while line := lines.readline(LONGEST_ROW):
                count += 1
                yield versions.row_today(label, decode(line.decode()), self.manifest.version)
        if count != self.manifest.rows[label]:
            raise ValueError

    def _batches(self, table: Table) -> Iterator[list[Row]]:
        for batch in batched(self._rows(table), BATCH):
            yield list(batch)
            self._step(len(batch))

    def _load(self, table: Table, study: Study) -> None:
        if table in (Response, LogBatch):
            return self.rows.insert(table, self._batches(table))
        is_parent = any(table in links_of(other).values() for other in tables())
        for batch in self._batches(table):
            made = [self._with_local_names(self.rows.make(table, row), study) for row in batch]
            if table is Participant:
                names = [person.pseudonym for person in made]
                _clear_unfinished(
                    Study.objects.filter(participants__pseudonym__in=names).exclude(id=study.id)
                )
            table._default_manager.bulk_create(made)
            if is_parent:
                self.rows.ids[table] |= {
                    r["id"]: new.pk for r, new in zip(batch, made, strict=True)
                }

    def _with_local_names(self, row: Any, study: Study) -> Any:
        """Stored files have other names here, and a row may name only the study's own."""
        if isinstance(row, Upload):
            row.path, row.stored = drafts.clean_path(row.path), self.uploads[row.stored]
        elif isinstance(row, Draft):
            row.texts = self._renamed(drafts.clean_texts(row.texts))
            row.revision = study.revision if row.revision == self.old_revision else ""
        elif isinstance(row, Session):
            if not study.participants.filter(pseudonym=row.participant).exists():
                raise ValueError
            for column in ("source", "folder", "example"):
                below = str(Path(getattr(row, column)).relative_to(self.old_prefix))
                setattr(row, column, f"{study.prefix}/{drafts.clean_path(below)}")
        return row

    def _check_names(self, study: Study) -> None:
        self.reading = "the names of its sounds"
        for key in study.stimuli.values_list("key", flat=True):
            if drafts.clean_path(key) != key or "/" in key:
                raise ValueError
        for items in study.about["probes"].values():
            for item in items:
                drafts.clean_path(item["file"])
