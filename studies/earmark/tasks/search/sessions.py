"""Starts, finds and deletes searches."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core import signing
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from earmark.base import EarmarkError
from earmark.http.api import UNSTORABLE, Refusal
from earmark.jobs import queue
from earmark.jobs.models import Job
from earmark.storage import files
from earmark.tasks.search import engines, sound
from earmark.tasks.search.models import SIGNING_SALT, Session
from earmark.tasks.search.schemas import Status
lazy from earmark.audio.decode import SUFFIXES
lazy from earmark.search import METHODS
lazy from earmark.tasks.search import indexing

DEFAULT_LABEL = "target"
MAX_LABEL_CHARACTERS = 200


def session_of(token: str, request: HttpRequest) -> Session:
    """A search that has an owner is theirs, or that of anyone with the link that they share.

    For any other, a participant's or one from the command line, the signed address is enough.
    """
    try:
        number, _, key = signing.Signer(salt=SIGNING_SALT).unsign(token).partition(".")
        session = Session.objects.get(id=number)
    except signing.BadSignature, Session.DoesNotExist:
        raise Http404("There is no search at this link.") from None
    if session.owner and key:
        if key != session.share_key or not session.owner.is_active:
            raise Refusal("forbidden", "This link is no longer shared. Ask for a new one.", 403)
    elif session.owner and request.user != session.owner:
        if request.user.is_authenticated:
            raise Refusal("forbidden", "This search is another user's. Ask them to share it.", 403)
        raise Refusal("not_authenticated", "Log in to the console to go on with this search.", 401)
    return session


def status_of(session: Session) -> Status:
    """Whether the search can be used. If its index is missing, this asks for one."""
    if session.duration:
        with suppress(EarmarkError):
            engines.index_in(session.folder)
            return Status(state="ready")
    job = queue.latest(_job_key(session))
    if not job or job.state == Job.State.DONE:
        job = _ask_for_index(session)
    if job.state == Job.State.FAILED:
        return Status(state="failed", error=job.error)
    return Status(state="indexing", share=job.done / (job.total or 1))


def _job_key(session: Session) -> str:
    return f"index {hashlib.sha256(session.folder.encode()).hexdigest()}"


def _ask_for_index(session: Session) -> Job:
    return queue.enqueue("index-recording", _job_key(session), session_id=session.id.hex)


def new_session(name: str, label: str, method: str) -> Session:
    if method not in ("", *METHODS):
        raise EarmarkError(f"There is no search method '{method}'. Use {' or '.join(METHODS)}.")
    name, label = (UNSTORABLE.sub(" ", text) for text in (name, label))
    label = " ".join(label.split()) or DEFAULT_LABEL
    if len(label) > MAX_LABEL_CHARACTERS:
        raise EarmarkError(f"A label has up to {MAX_LABEL_CHARACTERS} characters.")
    return Session(name=name[-255:], label=label, method=method)


def _suffix(upload: File[bytes]) -> str:
    suffix = Path(upload.name or "").suffix.lower()
    if suffix not in SUFFIXES:
        raise EarmarkError(f"{upload.name} is not audio. Use {', '.join(sorted(SUFFIXES))}.")
    return suffix


def start_search(
    owner: Any,
    recording: File[bytes],
    example: File[bytes] | None = None,
    *,
    label: str = "",
    method: str = "earmark",
) -> Session:
    """Keep an uploaded recording, and have a worker index it."""
    session = new_session(Path(recording.name or "").name, label, method)
    home = _home(session)
    session.owner, session.folder = owner, f"{home}/made"
    try:
        if example:
            with tempfile.NamedTemporaryFile(suffix=_suffix(example)) as copy:
                copy.writelines(example.chunks())
                copy.flush()
                with indexing.known_as(Path(copy.name), str(example.name)):
                    clip = ContentFile(indexing.example_clip(Path(copy.name)))
            session.example = default_storage.save(f"{home}/example.flac", clip)
        session.source = default_storage.save(f"{home}/upload{_suffix(recording)}", recording)
        with indexing.known_as(sound.original(session), session.name):
            indexing.check_recording(sound.original(session))
        with transaction.atomic():
            session.save(force_insert=True)
            _ask_for_index(session)
    except BaseException:
        files.remove(home)
        raise
    return session


def _home(session: Session) -> str:
    return f"searches/{session.id.hex}"


@transaction.atomic
def delete_search(session: Session) -> None:
    """The labels go, and so does an uploaded recording."""
    home = _home(session)
    erase(Session.objects.filter(id=session.id))
    transaction.on_commit(lambda: files.remove(home))


@transaction.atomic
def erase(sessions: QuerySet[Session]) -> None:
    # Closed first, so that a label on its way in is either refused or erased with the rest.
    sessions.update(closed=True)
    sessions.delete()
