"""Samples to the bytes of an audio file."""

import io
from typing import Any, Literal

import numpy as np
import soundfile
from numpy.typing import NDArray

Format = Literal["flac", "wav", "ogg", "mp3"]
_SUBTYPES = {"flac": "PCM_16", "wav": "PCM_16", "ogg": "VORBIS", "mp3": "MPEG_LAYER_III"}
_BLOCK = 1 << 16  # libsndfile's Vorbis encoder puts a whole block on the stack.


def to_bytes(samples: NDArray[Any], rate: int, format: Format = "flac") -> bytes:
    """Encode mono or [frames, channels] samples. FLAC and WAV are 16-bit."""
    out = io.BytesIO()
    channels = 1 if samples.ndim == 1 else samples.shape[1]
    with soundfile.SoundFile(out, "w", rate, channels, _SUBTYPES[format], format=format) as file:
        for start in range(0, len(samples), _BLOCK):
            block = samples[start : start + _BLOCK]
            lossless = format in ("flac", "wav") and block.dtype.kind == "f"
            file.write(to_pcm16(block) if lossless else block)
    return out.getvalue()


def to_pcm16(samples: NDArray[Any]) -> NDArray[np.int16]:
    """Round to 16 bits, so that samples decoded from 16 bits come back unchanged."""
    scaled = samples * np.float32(32768)
    pcm: NDArray[np.int16] = np.rint(scaled, out=scaled).clip(-32768, 32767, scaled).astype("i2")
    return pcm
