"""A study's texts while they can still change, and what is wrong with them."""

import hashlib
import json
import posixpath
import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePosixPath

import yaml
from django.db import transaction

from earmark.authoring import study_jobs
from earmark.authoring.models import Draft, Upload
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.collect import allocation, markdown
from earmark.collect.models import Study
from earmark.design import StudyFile, StudyFileError, parse_study
from earmark.design.named_files import named_files
from earmark.design.reading import MAX_TEXT_BYTES, Document, Problem, table_text
from earmark.design.section import fold
from earmark.design.steps import TextStep
from earmark.design.stimuli import NOISES
from earmark.design.study import STUDY_FILE
from earmark.http.api import Refusal
from earmark.storage import files

TEXT_SUFFIXES = (".yaml", ".yml", ".md")
MOST_TEXTS = 100
YAML_WORDS = ("null", "true", "false")


def clean_path(path: str) -> str:
    """A path that stays inside a study's folder."""
    parts = PurePosixPath(unicodedata.normalize("NFC", path).replace("\\", "/")).parts
    if not parts or parts[0].startswith(("/", "~")) or ".." in parts:
        raise EarmarkError(f"{path!r} is not a path inside the study's folder.")
    clean = "/".join(parts)
    if len(clean) > 300 or not clean.isprintable() or max(len(p.encode()) for p in parts) > 250:
        raise EarmarkError(f"The name {path[:80]!r} is too long, or holds a control character.")
    return clean


def _draft_of(study: Study) -> Draft | None:
    """A study that was replaced on the command line has left its draft behind."""
    draft = Draft.objects.filter(study=study).first()
    if draft and (draft.revision == study.revision or study_jobs.is_busy(study, "build")):
        return None if study.opened_at and draft.version != draft.built_version else draft
    return None


class StudyTexts:
    """The texts to show, edit and copy, and what they describe."""

    def __init__(self, study: Study, texts: dict[str, str] | None = None) -> None:
        draft = _draft_of(study)
        self.study = study
        self.texts: dict[str, str] = texts or (draft.texts if draft else study.texts)
        self.version = draft.version if draft else 0
        self.unbuilt = bool(draft and draft.version != draft.built_version)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.texts, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def names(self) -> list[str]:
        return sorted(self.texts, key=lambda name: (name != STUDY_FILE, name))

    @cached_property
    def _read(self) -> StudyFile | list[Problem]:
        try:
            return parse_study(self._uploaded_texts() | self.texts)
        except StudyFileError as error:
            return list(error.problems)
        except EarmarkError as error:
            return [Problem(STUDY_FILE, 1, "", str(error))]

    @property
    def design(self) -> StudyFile | None:
        return self._read if isinstance(self._read, StudyFile) else None

    @cached_property
    def problems(self) -> list[Problem]:
        """Nothing is built while there are any."""
        if not isinstance(self._read, StudyFile):
            return self._read
        lines = Document(STUDY_FILE, self.texts[STUDY_FILE]).lines
        return [
            Problem(STUDY_FILE, lines.get(at) or lines.get(at[:1], 1), ".".join(at), message)
            for at, message in self._faults(self._read)
        ]

    def _uploaded_texts(self) -> dict[str, str]:
        found = self.study.uploads.filter(path__iregex=r"\.(txt|csv|tsv|md|ya?ml)$")
        texts = {}
        for path, stored in found.values_list("path", "stored"):
            if path in self.texts[STUDY_FILE]:
                texts[path] = table_text(files.local_file(stored))
        return texts

    def _faults(self, design: StudyFile) -> Iterator[tuple[tuple[str, ...], str]]:
        # Building replaces the study that the file names, which could be somebody else's.
        if design.name != self.study.name:
            yield ("name",), f"this must stay {self.study.name}. For another name, copy the study."
        for at, path in _paths(design):
            if not self._is_uploaded(path):
                yield at, f"'{path}' is not among this study's files. Upload it, and name it here."
        if missing := self._missing(design.labels.examples.values()):
            yield ("labels",), f"upload these example sounds: {few(missing, 5)}."

    def _missing(self, paths: Iterable[str]) -> list[str]:
        """Of files that may be hundreds, so that each cannot have a query of its own."""
        if not (wanted := dict.fromkeys(paths)):
            return []
        held = set(self.study.uploads.values_list("path", flat=True))
        held |= set() if self.version else set(_assets(self.study))
        return [path for path in wanted if str(PurePosixPath(path)) not in held]

    def _is_uploaded(self, path: str) -> bool:
        if posixpath.normpath(path) == ".":
            return ".." not in path and self.study.uploads.exists()
        try:
            clean = clean_path(path)
        except EarmarkError:
            return False
        uploads = self.study.uploads
        below = uploads.filter(path__startswith=f"{clean}/").values_list("path", flat=True)
        # SQLite's match ignores letter case, and the folder will not.
        found = uploads.filter(path=clean).exists() or any(p.startswith(clean) for p in below)
        # Without a draft, the built pictures count: `changing` makes uploads of them.
        found = found or (not self.version and clean in _assets(self.study))
        return found and clean == str(PurePosixPath(path))


def _paths(design: StudyFile) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every file or folder that building would read, apart from the texts."""
    if scenes := design.soundscapes:
        if scenes.sounds != "builtin":
            yield ("soundscapes", "sounds"), scenes.sounds
        if scenes.background not in NOISES:
            yield ("soundscapes", "background"), scenes.background
    for key in ("folder", "table", "truth") if design.recordings else ():
        path = getattr(design.recordings, key)
        if path and (key, path.casefold()) != ("truth", "none"):
            yield ("recordings", key), path
    yield from ((("steps",), name) for name in named_files(design))
    for _, step in design.placed_steps():
        if isinstance(step, TextStep):
            yield from ((("steps",), name) for name in markdown.render(step.text).files)


def with_name(texts: dict[str, str], name: str) -> dict[str, str]:
    """The same texts, for a study of another name. A file that is not YAML is left as it is."""
    text = texts[STUDY_FILE]
    try:
        Document(STUDY_FILE, text)  # refuses what is too deep to compose
    except StudyFileError:
        return texts
    root = yaml.compose(text, Loader=yaml.CBaseLoader)
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if fold(key.value) == "name":
            start, end = value.start_mark.index, value.end_mark.index
            written = name if name[0].isalpha() and name not in YAML_WORDS else f'"{name}"'
            gap = " " if start == end else ""
            return texts | {STUDY_FILE: text[:start] + gap + written + text[end:]}
    return texts | {STUDY_FILE: f"name: {name}\n{text}"}


def clean_texts(texts: dict[str, str]) -> dict[str, str]:
    if STUDY_FILE not in texts:
        raise EarmarkError(f"A study needs its {STUDY_FILE}.")
    if len(texts) > MOST_TEXTS:
        raise EarmarkError(f"A study has up to {MOST_TEXTS} texts.")
    for name, text in texts.items():
        if len(text) > MAX_TEXT_BYTES:
            raise EarmarkError(f"{name} is over the limit of {MAX_TEXT_BYTES // 1000} kB.")
        if "\0" in text:
            raise EarmarkError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    return {
        clean_path(name): text.removeprefix("\ufeff").replace("\r\n", "\n")
        for name, text in texts.items()
    }


def require_unopened(study: Study) -> None:
    if study.opened_at:
        raise Refusal("frozen", f"{study} has been opened, so it is frozen. Change a copy of it.")


@contextmanager
def changing(study: Study) -> Iterator[Draft]:
    """The study's draft, under its lock. It is saved as a new version."""
    with transaction.atomic():
        allocation.lock(study.id)
        study.refresh_from_db()
        require_unopened(study)
        draft = _draft_of(study)
        if not draft:
            Draft.objects.filter(study=study).delete()
            draft = Draft(study=study, texts=study.texts, revision=study.revision)
            adopt_assets(study, study)
        yield draft
        draft.version += 1
        draft.save()


def new_stored_name() -> str:
    return f"uploads/{secrets.token_hex(16)}"


def _assets(study: Study) -> dict[str, str]:
    """By path, the stored names of the pictures and videos that the built texts show."""
    prefix = f"{study.prefix}/assets"
    return {name.removeprefix(f"{prefix}/"): name for name in files.names(prefix)}


def adopt_assets(built: Study, study: Study) -> None:
    """A study made on the command line keeps its texts' pictures only among its built files."""
    known = set(study.uploads.values_list("path", flat=True))
    for path, name in _assets(built).items():
        if path not in known:
            source, stored = files.local_file(name), new_stored_name()
            files.store({stored: source})
            Upload.objects.create(study=study, path=path, stored=stored, size=source.stat().st_size)


def save(study: Study, texts: dict[str, str], base: str | None = None) -> StudyTexts:
    """Texts with faults are saved too. `base` is the digest of those that the editor began with."""
    require_unopened(study)
    texts = clean_texts(texts)
    if texts != StudyTexts(study).texts:
        with changing(study) as draft:
            if base and base != StudyTexts(study, draft.texts).digest:
                raise Refusal("stale", "Someone has saved other changes since you began.")
            draft.texts = texts
        design = StudyTexts(study).design
        if design and study.state == Study.State.DRAFT:
            Study.objects.filter(id=study.id).update(title=design.title or "")
            study.title = design.title or ""
    return StudyTexts(study)


@transaction.atomic
def discard(study: Study) -> None:
    """Go back to the texts that the stimuli were made from. Uploads stay."""
    allocation.lock(study.id)
    study.refresh_from_db()
    if study.state == Study.State.DRAFT or study_jobs.is_busy(study, "build"):
        raise EarmarkError("There is no generated version to go back to just now.")
    Draft.objects.filter(study=study).delete()
