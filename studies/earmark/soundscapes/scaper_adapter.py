"""All use of Scaper 1.5.1: it samples each event, and its JAMS describe each scene.

Scaper has no public way to sample one event: `generate` measures a whole scene each time, which
takes 0.4 s for a 20-hour track. So this calls one private method, and the version is pinned.
"""

import sys
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import jams
import numpy as np

from earmark.audio import encode
from earmark.design.stimuli import QUANTITIES, Distribution, Soundscapes
from earmark.soundscapes.bank import FRAMES_A_SECOND, Clip

AUTOMATIC_SHARE = 0.4
"""Without `event_duration`, no event takes more of a scene than this."""


def _import_scaper() -> Any:
    # On import, pysox complains if the SoX program is missing. Sampling never uses it.
    stand_in = ModuleType("sox")
    sys.modules.setdefault("sox", stand_in)
    import scaper

    if sys.modules["sox"] is stand_in:
        del sys.modules["sox"]
    vars(np)["Inf"] = np.inf  # NumPy 2 dropped this spelling.
    # Scaper 1.6 has this distribution, but does not install without a C++ compiler.
    scaper.core.SUPPORTED_DIST["choose_weighted"] = lambda values, shares, random_state: values[
        random_state.choice(len(values), p=np.divide(shares, sum(shares)))
    ]
    return scaper


scaper = _import_scaper()


class Drawn(NamedTuple):
    """One event as Scaper sampled it. `source_time` counts from where the clip's sound begins."""

    source_time: float
    event_time: float
    event_duration: float
    snr: float
    pitch_shift: float | None
    time_stretch: float | None


class Sampler:
    def __init__(self, settings: Soundscapes, protected: list[str], seed: Sequence[int]) -> None:
        self.settings = settings
        random = np.random.RandomState(seed)
        unread = str(Path(__file__).parent)  # Scaper wants folders, but is handed each clip.
        self._scaper = scaper.Scaper(settings.duration, unread, unread, protected, random)

    def value(self, name: str, distribution: Distribution) -> float:
        kind, *parameters = _scaper_form(name, distribution)
        sample = scaper.core.SUPPORTED_DIST[kind]
        return float(sample(*parameters, random_state=self._scaper.random_state))

    def event(self, clip: Clip) -> Drawn:
        settings = self.settings
        longest = settings.event_duration or ("const", AUTOMATIC_SHARE * settings.duration)
        spec = scaper.core.EventSpec(
            label=("const", clip.label),
            source_file=("const", BytesIO(_silence(len(clip.audible)))),
            source_time=_scaper_form("source_time", settings.source_time),
            event_time=_scaper_form("event_time", settings.event_time or ("const", 0)),
            event_duration=_scaper_form("event_duration", longest),
            snr=_scaper_form("snr", settings.snr),
            role="foreground",
            pitch_shift=_scaper_form("pitch_shift", settings.pitch_shift),
            time_stretch=_scaper_form("time_stretch", settings.time_stretch),
        )
        drawn = self._scaper._instantiate_event(
            spec, used_labels=[], used_source_files=[], disable_instantiation_warnings=True
        )
        return Drawn(*(getattr(drawn, name) for name in Drawn._fields))


@lru_cache(maxsize=4096)
def _silence(frames: int) -> bytes:
    """A WAV file as long as a trimmed clip. Its length is all that Scaper reads of a source."""
    return encode.to_bytes(np.zeros(frames, np.int16), FRAMES_A_SECOND, "wav")


def _scaper_form(name: str, distribution: Distribution | None) -> Any:
    match distribution:
        case ("between", low, high):
            return ("uniform", low, high)
        case ("normal", mean, deviation) if name != "source_time":
            return ("truncnorm", mean, deviation, QUANTITIES[name].low, QUANTITIES[name].high)
        case ("choose", values):
            return ("choose", list(values))
    return distribution


def jams_text(
    values: list[dict[str, Any]],
    sandbox: dict[str, Any],
    notes: dict[str, Any],
) -> str:
    """The JAMS of a scene.

    `values` has the background and then each event: Scaper's fields, and any others to keep.
    `sandbox` has Scaper's settings, and `notes` is Earmark's own sandbox.
    """
    duration = sandbox["duration"]
    annotation = jams.Annotation("scaper", duration=duration)
    for value in values:
        length = value["event_duration"] * (value["time_stretch"] or 1)
        annotation.append(time=value["event_time"], duration=length, value=value, confidence=1.0)
    # Scaper's specifications are distributions, and here each has one value.
    specs = [
        [
            value[name] if value[name] is None or name == "role" else ["const", value[name]]
            for name in scaper.core.EventSpec._fields
        ]
        for value in values
    ]
    annotation.sandbox.scaper = sandbox | {
        "original_duration": duration,
        "bg_spec": specs[:1],
        "fg_spec": specs[1:],
        "n_channels": 1,
        "n_events": len(specs) - 1,
        "scaper_version": scaper.__version__,
        "soundscape_audio_path": None,
        "isolated_events_audio_path": [],
    }
    annotation.sandbox.earmark = notes
    return str(jams.JAMS([annotation], {"duration": duration}).dumps(allow_nan=False))
