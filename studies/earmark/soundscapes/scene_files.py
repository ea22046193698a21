"""Writing a mixed scene's files: audio, stems, JAMS, and the sources that the JAMS names."""

import re
import zlib
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from earmark.audio.encode import to_pcm16
from earmark.design import StudyFile
from earmark.soundscapes import scaper_adapter
from earmark.soundscapes.backgrounds import Backgrounds
from earmark.soundscapes.bank import ClipSources
from earmark.soundscapes.event_sounds import EventSounds
from earmark.soundscapes.mixer import Mixer
from earmark.soundscapes.scenes import Excerpt, Rendered, Scene, events_of
from earmark.soundscapes.writing import Listener, wav_writer, write_wav

FOREGROUND = "sources/foreground"
BACKGROUND = "sources/background"


class SceneWriter:
    def __init__(self, study: StudyFile) -> None:
        self.sources = ClipSources.of(study)
        assert study.soundscapes
        self.settings, self.rate = study.soundscapes, study.soundscapes.sample_rate
        self.sounds = EventSounds(self.sources, self.settings)
        self.backgrounds = Backgrounds(study.folder, self.settings, study.seed)

    def render(self, scene: Scene, out: Path, stems: bool, listen: Listener) -> Rendered:
        mixer, name = Mixer(scene, self.sounds, self.backgrounds), scene["id"]
        folder = out / f"{name}_events"
        with ExitStack() as files:
            write_mix = files.enter_context(
                wav_writer(out / f"{name}.wav", self.rate, mixer.length)
            )
            if stems:
                folder.mkdir(exist_ok=True)
                alone = wav_writer(folder / "background.wav", self.rate, mixer.length, bits=24)
                write_background = files.enter_context(alone)
            for mix, background in mixer.blocks():
                write_mix(mix)
                listen(mix, self.rate)
                if stems:
                    write_background(background * mixer.background_gain)
        for number, event in enumerate(mixer.events if stems else (), 1):
            write_wav(folder / f"{number}.wav", mixer.stem(event), self.rate, mixer.length, bits=24)
        if "example" in scene:
            example = Mixer(scene["example"], self.sounds, self.backgrounds)
            blocks = (mix for mix, _ in example.blocks())
            write_wav(out / f"{name}_example.wav", blocks, self.rate, example.length)
        ratios = mixer.eslr()
        (out / f"{name}.jams").write_text(self._jams(scene, ratios, mixer.ref_db), "ascii")
        return ratios

    def _jams(self, scene: Scene, ratios: Rendered, ref_db: float) -> str:
        settings, events = self.settings, events_of(scene)
        under = Excerpt(scene["file"], scene["file_time"], scene["duration"], None, None)
        values = [_value("background", "background", under, 0, 0)]
        for number, (event, (full, limited)) in enumerate(zip(events, ratios, strict=True), 1):
            assert event.excerpt and event.snr is not None
            value = _value("foreground", event.label, event.excerpt, event.onset, event.snr)
            values.append(value | {"event": number, "eslr_f": full, "eslr_l": limited} | event.band)
        sandbox = {
            "duration": scene["duration"],
            "fg_path": FOREGROUND,
            "bg_path": BACKGROUND,
            "fg_labels": sorted({event.label for event in events}),
            "bg_labels": ["background"],
            "protected_labels": list(settings.protected_labels),
            "sr": self.rate,
            "ref_db": ref_db,
            "fade_in_len": settings.fade_in,
            "fade_out_len": settings.fade_out,
            "polyphony_max": scene["polyphony"],
            # Scaper's field holds 1 minus the coefficient.
            "polyphony_gini": round(1 - (scene["gini"] or 0), 6),
            "allow_repeated_label": settings.allow_repeated_label,
            "allow_repeated_source": settings.allow_repeated_source,
            "reverb": settings.reverb or None,
        }
        notes = {
            "gini": scene["gini"],
            "levels": scene["levels"],
            "gain_db": scene["gain_db"],
            "synthetic": self.sources.root is None,
        }
        return scaper_adapter.jams_text(values, sandbox, notes)

    def write_source(self, out: Path, role: str, label: str, file: str) -> None:
        """A clip or background as the mixer reads it, where the JAMS says it is."""
        path = out / source_path(role, label, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        if role == "foreground":
            samples, _ = self.sources.read(file, self.rate)
            exact = np.array_equal(to_pcm16(samples), samples * 32768)
            write_wav(path, [samples], self.rate, len(samples), bits=16 if exact else 24)
        else:
            length = self.backgrounds.length(file)
            write_wav(path, self.backgrounds.source(file), self.rate, length, bits=24)


def source_path(role: str, label: str, file: str) -> str:
    """Scaper's layout. A WAV that is already so laid out keeps its name."""
    path = PurePosixPath(file)
    folder = re.sub(r"[/\\\x00-\x1f]|^\.", "_", label)[:60]
    plain = path.suffix.lower() == ".wav" and str(path.parent) in (label, ".")
    name = path.name if plain else f"{path.stem[:60]}-{zlib.crc32(bytes(path)):08x}.wav"
    return f"{FOREGROUND if role == 'foreground' else BACKGROUND}/{folder}/{name}"


def _value(role: str, label: str, excerpt: Excerpt, onset: float, snr: float) -> dict[str, Any]:
    value = excerpt._asdict() | {"label": label, "event_time": onset, "snr": snr, "role": role}
    value["source_file"] = source_path(role, label, excerpt.file)
    del value["file"]
    return value
