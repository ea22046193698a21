"""Makes a recording ready to be searched. This runs in a worker or a command."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import soundfile
from django.http import Http404

from earmark.audio import decode, encode
from earmark.base import EarmarkError, Progress
from earmark.http.api import Refusal
from earmark.search import Index, build_index
from earmark.search.index import SILENCE
from earmark.search.search import LONGEST_EXAMPLE, SHORTEST_EXAMPLE
from earmark.storage import files
from earmark.tasks.search import engines, rounds, sound
from earmark.tasks.search.models import Session

LONGEST_RECORDING = 7 * 24 * 3600


@contextmanager
def known_as(path: Path, name: str) -> Iterator[None]:
    """Errors name a file as its owner knows it, and not by where it is kept."""
    try:
        yield
    except EarmarkError as error:
        named = str(error).replace(str(path), path.name).replace(path.name, name)
        raise EarmarkError(named) from None


def check_recording(path: Path) -> None:
    """What can be told at once, from the header."""
    if decode.probe(path).duration > LONGEST_RECORDING:
        raise EarmarkError(f"{path} lasts over a week. Cut it into parts.")


def example_clip(path: Path) -> bytes:
    """The example as FLAC, which both the engine and any browser read."""
    seconds = decode.probe(path).duration
    if not SHORTEST_EXAMPLE <= seconds <= LONGEST_EXAMPLE:
        raise EarmarkError(
            f"The example {path} lasts {seconds:g} s. Give one instance of the sound, "
            f"from {SHORTEST_EXAMPLE:g} to {LONGEST_EXAMPLE:g} s long."
        )
    samples, rate = decode.read(path)
    if not abs(samples).max() > SILENCE:
        raise EarmarkError(f"The example {path} is silent. Choose one that can be heard.")
    return encode.to_bytes(samples, rate)


def prepare(session_id: str, progress: Progress) -> None:
    """The job that indexes an uploaded recording."""
    this = Session.objects.filter(id=session_id)
    if session := this.first():
        session.duration = indexed(session, progress).duration
        suggest_ahead(session)
        still_wanted = this.update(duration=session.duration)
        if session.owner_id and not still_wanted:
            files.remove(session.folder)


def indexed(session: Session, progress: Progress) -> Index:
    """The index of a search's recording, built unless it is there."""
    index = None
    with suppress(EarmarkError):
        index = engines.index_in(session.folder)
    if not (index and sound.playable(session).exists()):
        index = _build(session, progress)
    return index


def suggest_ahead(session: Session) -> None:
    """Make the first round now, so that the page opens with it."""
    # There may be no suggestions to make, or no example yet, or no search any more.
    with suppress(Refusal, Http404):
        rounds.round_of(session, 1)
    engines.release(session)


def _build(session: Session, progress: Progress) -> Index:
    source = sound.original(session)
    with tempfile.TemporaryDirectory(prefix="earmark-") as scratch, known_as(source, session.name):
        work = Path(scratch)
        if sound.is_seekable(session):
            build_index(source, work / "index", progress)
        else:
            copy = work / "audio.flac"
            _copy(source, copy, lambda done, total: progress(done, 2 * total))
            with known_as(copy, source.name):
                build_index(copy, work / "index", lambda done, of: progress(of + done, 2 * of))
        files.remove(session.folder)
        files.publish(work, session.folder)
    engines.index_in.cache_clear()
    return engines.index_in(session.folder)


def _copy(source: Path, copy: Path, progress: Progress) -> None:
    info = decode.probe(source)
    total, samples = math.ceil(info.duration), 0
    with soundfile.SoundFile(copy, "w", info.rate, 1, "PCM_16", compression_level=0) as file:
        for block in decode.ahead(decode.blocks(source, info.rate)):
            file.write(encode.to_pcm16(block))
            samples += len(block)
            progress(min(samples // info.rate, total), total)
