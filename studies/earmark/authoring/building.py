"""Makes a study's stimuli from its draft, in a folder that holds nothing but its own files."""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from django.db.models import F

from earmark.authoring import drafts, study_jobs, uploads
from earmark.authoring.models import Draft
from earmark.base import EarmarkError, Progress
from earmark.collect.models import Study
from earmark.design import StudyFileError, parse_study
from earmark.jobs import queue
from earmark.storage import files
lazy from earmark.collect.creation import create_study

LOOK_SECONDS = 0.5


class _Changed(Exception):
    """The draft was saved again, so what is being made is out of date."""


def _checked_draft(study: Study) -> drafts.StudyTexts:
    """A study that has no draft is given one."""
    drafts.require_unopened(study)
    current = drafts.StudyTexts(study)
    if current.problems:
        raise StudyFileError(*current.problems)
    if current.version:
        return current
    with drafts.changing(study):
        pass
    return drafts.StudyTexts(study)


def request(study: Study) -> None:
    drafts.require_unopened(study)
    if not study_jobs.is_busy(study, "unpack"):
        _checked_draft(study)
    queue.enqueue("build-study", study_jobs.key_of(study, "build"), study_id=study.id)


def build(study_id: int, progress: Progress) -> None:
    """A change to the draft along the way starts the work again."""
    while True:
        with suppress(_Changed):
            uploads.unpack(study_id)
            return _build(Study.objects.get(id=study_id), progress)


def _build(study: Study, progress: Progress) -> None:
    current, looked = _checked_draft(study), time.monotonic()
    draft = Draft.objects.filter(study=study)
    unchanged = draft.filter(version=current.version)

    def report(done: int, total: int) -> None:
        nonlocal looked
        progress(done, total)
        if time.monotonic() - looked > LOOK_SECONDS:
            looked = time.monotonic()
            if not unchanged.exists():
                raise _Changed

    with tempfile.TemporaryDirectory(prefix="earmark-") as scratch:
        folder = Path(scratch).resolve() / "study"
        try:
            _lay_out(study, current.texts, folder)
            built = create_study(parse_study(current.texts, folder), replace=True, progress=report)
        except EarmarkError as error:
            named = str(error).replace(f"{folder}/", "").replace(str(folder), "the study's folder")
            raise EarmarkError(named) from None
    draft.update(revision=built.revision)
    if not unchanged.update(built_version=F("version")):
        raise _Changed


def _lay_out(study: Study, texts: dict[str, str], folder: Path) -> None:
    def place(path: str) -> Path:
        target = folder / drafts.clean_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    try:
        for path, stored in study.uploads.values_list("path", "stored"):
            source, target = files.local_file(stored), place(path)
            try:
                target.hardlink_to(source)
            except OSError:
                shutil.copyfile(source, target)
        for name, text in texts.items():
            # Writing through a link would change the stored file.
            place(name).unlink(missing_ok=True)
            place(name).write_text(text, encoding="utf-8")
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise EarmarkError(
            f"{error.filename} clashes with another file's or folder's name."
        ) from None
