"""Searches of files on this machine, which are read where they are."""

import hashlib
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from earmark.base import Progress
from earmark.search import Search
from earmark.tasks.search import engines, indexing, labelling, sessions, sound
from earmark.tasks.search.models import Session
from earmark.tasks.search.schemas import NewLabel


def open_search(
    recording: Path,
    example: Path | tuple[float, float] | None,
    *,
    label: str,
    method: str,
    resume: bool,
    progress: Progress,
) -> Session:
    """An indexed search. The same audio, example and label resume it, even if the file moved."""
    session = sessions.new_session(recording.name, label, method)
    indexing.check_recording(recording)
    session.source, session.stamp = str(recording.resolve()), sound.stamp_of(recording)
    session.example = _store(example) if isinstance(example, Path) else ""
    session.folder = _folder(session)
    same_audio = Session.objects.filter(folder=session.folder)
    same_audio.update(name=session.name, source=session.source, stamp=session.stamp)
    alike = same_audio.filter(example=session.example, label=session.label)
    span = example if isinstance(example, tuple) else None
    key = "example {:.3f} {:.3f}".format(*span)[:64] if span else ""
    if span:
        alike = alike.filter(labels__key=key)
    old = alike.order_by("created_at").last() if resume else None
    session = old or session
    session.method = method
    session.duration = indexing.indexed(session, progress).duration
    if span:
        Search(engines.index_in(session.folder), span)  # refuses a span that cannot be an example
    session.save()
    if span:
        first = NewLabel(key=key, region="example", verdict="target", onset=span[0], offset=span[1])
        labelling.add_labels(session, [first])
    indexing.suggest_ahead(session)
    return session


def _store(example: Path) -> str:
    clip = indexing.example_clip(example)
    name = f"searches/examples/{hashlib.sha256(clip).hexdigest()}.flac"
    return name if default_storage.exists(name) else default_storage.save(name, ContentFile(clip))


def _folder(session: Session) -> str:
    """Named after the audio's content, which is read again only if the file has changed."""
    if known := Session.objects.filter(source=session.source, stamp=session.stamp).first():
        return known.folder
    with Path(session.source).open("rb") as file:
        return f"searches/{hashlib.file_digest(file, 'sha256').hexdigest()}"
