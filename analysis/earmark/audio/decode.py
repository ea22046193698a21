"""Audio files to float32. libsndfile reads them all but the MPEG family, which PyAV reads."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray
lazy import av

from earmark.audio.channels import folded, mean_cancels
from earmark.audio.tags import end_of_sound
from earmark.audio.wav_header import mended_wav
from earmark.base import EarmarkError

Samples = NDArray[np.float32]
Mix = Literal["mean", "mono", "stereo"]
"""`mean` is the quickest, and `mono` cancels nothing. Both give [frames].

`stereo` gives [frames, channels], with one channel or two as they are, and more folded into two.
"""

_PYAV_SUFFIXES = {".mp3", ".m4a", ".mp4", ".aac"}
SUFFIXES = {".wav", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc"} | _PYAV_SUFFIXES
# libsndfile reads a cut file to its end without complaint, and notes the loss only in its log.
_DECLARED_SIZE = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_SIZE = 0x7FFF0000  # Programs that write to a pipe declare a size at least this large.


@dataclass(frozen=True)
class AudioInfo:
    duration: float
    rate: int
    channels: int


def probe(path: Path | str) -> AudioInfo:
    """What the file's header says, without decoding it."""
    with _open(Path(path), 1) as (info, _):
        return info


def read(path: Path | str, rate: int | None = None, mix: Mix = "mean") -> tuple[Samples, int]:
    """The whole file, at `rate` or else its own."""
    with _open(Path(path), 30) as (info, pieces):
        rate = rate or info.rate
        return np.concatenate(list(_converted(pieces, info, rate, mix))), rate


def blocks(
    path: Path | str, rate: int, seconds: float = 30, mix: Mix = "mean"
) -> Iterator[Samples]:
    """The file at `rate`, in blocks of exactly `seconds` and then the remainder."""
    with _open(Path(path), seconds) as (info, pieces):
        yield from regrouped(_converted(pieces, info, rate, mix), max(1, round(seconds * rate)))


def cancels(path: Path | str) -> bool:
    """Whether the mean of the file's channels loses sound that they hold."""
    with _open(Path(path), 30) as (info, pieces):
        return info.channels > 1 and mean_cancels(pieces, info.rate)


def ahead(pieces: Iterator[Samples]) -> Iterator[Samples]:
    """The same pieces, each made on another core while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = pool.submit(next, pieces, None)
            yield piece


def mixed_down(frames: Samples) -> Samples:
    """The mean of [frames, channels]. A product is many times quicker than `mean`."""
    channels = frames.shape[1]
    return frames[:, 0] if channels == 1 else frames @ np.full(channels, 1 / channels, "f4")


def _converted(
    pieces: Iterator[Samples], info: AudioInfo, rate: int, mix: Mix
) -> Iterator[Samples]:
    count = min(2, info.channels) if mix == "stereo" else 1
    if mix == "mean":
        pieces = (mixed_down(piece)[:, None] for piece in pieces)
    else:
        pieces = folded(pieces, info.rate, info.channels, count)
    pieces = _resampled(pieces, info.rate, rate, count)
    return pieces if mix == "stereo" else (piece[:, 0] for piece in pieces)


def _resampled(
    pieces: Iterator[Samples], source: int, target: int, channels: int
) -> Iterator[Samples]:
    if source == target:
        yield from pieces
        return
    stream = soxr.ResampleStream(source, target, channels)
    for piece in pieces:
        yield stream.resample_chunk(np.ascontiguousarray(piece))
    yield stream.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def regrouped(pieces: Iterator[Samples], size: int) -> Iterator[Samples]:
    """The same samples in blocks of `size`, and then the remainder."""
    held: list[Samples] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        while count >= size:
            joined = held[0] if len(held) == 1 else np.concatenate(held)
            yield joined[:size]
            count -= size
            held = [joined[size:]] if count else []
    if count:
        yield np.concatenate(held)


def _broken(path: Path, reason: str) -> EarmarkError:
    return EarmarkError(f"{path} cannot be read as audio: {reason.rstrip('.')}.")


@contextmanager
def _open(path: Path, seconds: float) -> Iterator[tuple[AudioInfo, Iterator[Samples]]]:
    if not path.is_file():
        raise _broken(path, "there is no such file")
    opener = _open_mpeg if path.suffix.lower() in _PYAV_SUFFIXES else _open_sndfile
    with opener(path, seconds) as (info, pieces):
        if info.duration <= 0:
            raise _broken(path, "it holds no sound")
        yield info, _checked(path, pieces)


def _checked(path: Path, pieces: Iterator[Samples]) -> Iterator[Samples]:
    for piece in pieces:
        if not np.isfinite(piece).all():
            raise _broken(path, "some of its samples are not numbers")
        yield piece


@contextmanager
def sound_file(path: Path) -> Iterator[soundfile.SoundFile]:
    """libsndfile's reader, which can seek, with a WAV's header mended."""
    with (
        mended_wav(path) or nullcontext(bytes(path)) as source,
        soundfile.SoundFile(source) as file,
    ):
        yield file


@contextmanager
def _open_sndfile(path: Path, seconds: float) -> Iterator[tuple[AudioInfo, Iterator[Samples]]]:
    def pieces() -> Iterator[Samples]:
        count = 0
        while len(piece := file.read(size, dtype="float32", always_2d=True)):
            count += len(piece)
            yield piece
        if count < file.frames:
            raise _broken(path, "it is cut short or damaged")

    try:
        with sound_file(path) as file:
            size = max(1, round(seconds * file.samplerate))
            sizes = _DECLARED_SIZE.search(file.extra_info)
            cut = sizes and int(sizes[2]) + 8 < int(sizes[1]) < _UNKNOWN_SIZE
            if cut or file.frames > 2**62 or "lacks an end-of-stream" in file.extra_info:
                raise _broken(path, "it is cut short")
            yield AudioInfo(file.frames / file.samplerate, file.samplerate, file.channels), pieces()
    except soundfile.LibsndfileError as error:
        raise _broken(path, error.error_string) from error


@contextmanager
def _open_mpeg(path: Path, seconds: float) -> Iterator[tuple[AudioInfo, Iterator[Samples]]]:
    # Naming the formats stops a playlist under an audio name from opening other files.
    allowed = {"format_whitelist": "mp3,mov,aac,wav,ogg,flac,matroska"}
    # FFmpeg takes a large trailing tag, such as cover art, for more sound.
    end = end_of_sound(path) if path.suffix.lower() in (".mp3", ".aac") else path.stat().st_size
    source = f"subfile,,start,0,end,{end},,:file:{path.absolute()}"
    opened = partial(av.open, source, "r", options=allowed)
    try:
        with opened() as container:
            stream = next(iter(container.streams.audio), None)
            if not stream or not stream.cctx or not stream.cctx.rate or not stream.time_base:
                raise _broken(path, "it has no audio track")
            ticks = stream.duration
            # Without an encoder's header, which also gives its start, an MP3's length is a guess.
            if not ticks or not (stream.frames or stream.start_time):
                with opened() as again:
                    ticks = sum(packet.duration or 0 for packet in again.demux(audio=0))
            info = AudioInfo(
                float(ticks * stream.time_base), stream.cctx.rate, stream.cctx.channels
            )
            yield info, _decoded(path, container.demux(stream), info, seconds)
    except av.FFmpegError as error:
        raise _broken(path, error.strerror or "it is damaged") from error


def _decoded(
    path: Path, packets: Iterator[av.Packet[Any]], info: AudioInfo, seconds: float
) -> Iterator[Samples]:
    def frames() -> Iterator[Any]:
        # Padding may follow the sound. Bad data within it would shift all later times.
        ended = False
        for packet in packets:
            try:
                decoded = packet.decode()
            except av.InvalidDataError:
                decoded, ended = [], True
            if ended and decoded and packet.size:
                raise _broken(path, "it is damaged part way through")
            yield from decoded

    def gathered() -> Iterator[Any]:
        # Converting each small frame would take as long as decoding it.
        queue, size = av.AudioFifo(), round(seconds * info.rate)
        for frame in frames():
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:
                raise _broken(path, "its sample rate or channels change part way through") from None
            if queue.samples >= size:
                yield queue.read()
        if queue.samples:
            yield queue.read()
        yield None

    planar = av.AudioResampler("fltp", rate=info.rate)
    count = 0
    for frame in gathered():
        for piece in planar.resample(frame):
            count += piece.samples
            yield piece.to_ndarray().T.astype(np.float32, copy=False)
    if not count or count / info.rate < info.duration - 0.25:
        raise _broken(path, "it is cut short")
