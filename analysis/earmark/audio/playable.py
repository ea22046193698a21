"""Copies of a sound that any browser plays, slowed if need be so that its pitch falls."""

from pathlib import Path

import soundfile

from earmark.audio import decode, ultrasound
from earmark.audio.encode import to_pcm16

LOWEST_RATE, HIGHEST_RATE = 8000, 96_000
"""Browsers need play no rate outside these."""
_ENOUGH_RATE = 48_000
_HIGHEST_ODD_RATE = 65_535
"""Past this, a FLAC stream's rate must be a multiple of ten."""
_BLOCK_SECONDS = 10


def heard_rate(rate: int, slowdown: int) -> int:
    """The sample rate of a copy. Where it can, a slowed copy keeps the very same samples."""
    heard = max(LOWEST_RATE, round(rate / slowdown))
    fits = heard <= _HIGHEST_ODD_RATE or (
        slowdown == 1 and heard <= HIGHEST_RATE and not heard % 10
    )
    return heard if fits else _ENOUGH_RATE


def slowdown_of(path: Path) -> int:
    """How far a file must be slowed for all that it holds to be heard."""
    rate = decode.probe(path).rate
    if rate <= 2 * ultrasound.HEARING_HZ:
        return 1
    blocks = decode.blocks(path, rate, mix="stereo")
    return ultrasound.slowdown_for(max(ultrasound.call_in(block, rate) for block in blocks))


def write_copy(source: Path, path: Path, slowdown: int = 1) -> None:
    """A FLAC file that lasts `slowdown` times as long as the source, with its two channels."""
    info = decode.probe(source)
    rate, channels = heard_rate(info.rate, slowdown), min(2, info.channels)
    with (
        path.open("wb") as out,
        soundfile.SoundFile(out, "w", rate, channels, "PCM_16", format="FLAC") as file,
    ):
        for block in decode.blocks(source, rate * slowdown, _BLOCK_SECONDS, "stereo"):
            file.write(to_pcm16(block))
