"""All use of Scaper 1.5.1: it samples each event and writes each scene's JAMS.

Scaper wants folders on disk, NumPy 1 and the SoX program. Earmark runs a private copy of it
with those needs replaced, and leaves `import scaper` as it is for other code.
"""

import importlib.util
import json
import sys
from collections.abc import Sequence
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from earmark.design.stimuli import QUANTITIES, Distribution, Soundscapes
from earmark.soundscapes.bank import Clip

AUTOMATIC_SHARE = 0.4
"""Without `event_duration`, no event takes more of a scene than this."""


class _Source(str):
    """A file's name that knows its trimmed duration, so that Scaper need not open it."""

    duration: float


def _private_core() -> Any:
    installed = importlib.util.find_spec("scaper")
    assert installed
    spec = importlib.util.spec_from_file_location("_earmark_scaper", installed.origin)
    assert spec and spec.loader
    package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # On import, pysox runs the SoX program and complains if it is missing. It is never used here.
    stand_in = ModuleType("sox")
    sys.modules.setdefault("sox", stand_in)
    try:
        spec.loader.exec_module(package)
    finally:
        if sys.modules["sox"] is stand_in:
            del sys.modules["sox"]
    core = package.core
    vars(core).update(
        np=SimpleNamespace(Inf=np.inf, isrealobj=np.isrealobj),
        soundfile=SimpleNamespace(info=lambda source: source),
        _validate_folder_path=lambda path: None,
        _populate_label_list=lambda path, labels: None,
        # The study file's models have checked the distributions, and the plan has these two.
        _validate_distribution=lambda distribution: None,
        max_polyphony=lambda annotation: None,
        polyphony_gini=lambda annotation: None,
    )
    core.SUPPORTED_DIST["choose_weighted"] = lambda values, shares, random_state: values[
        random_state.choice(len(values), p=np.divide(shares, sum(shares)))
    ]
    return core


_core = _private_core()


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
        self._scaper = _core.Scaper(settings.duration, "", "", protected, random)

    def value(self, name: str, distribution: Distribution) -> float:
        random = self._scaper.random_state
        return float(_core._get_value_from_dist(_scaper_form(name, distribution), random))

    def event(self, clip: Clip) -> Drawn:
        settings = self.settings
        source = _Source(clip.file)
        source.duration = clip.duration
        longest = settings.event_duration or ("const", AUTOMATIC_SHARE * settings.duration)
        spec = _core.EventSpec(
            label=("const", clip.label),
            source_file=("const", source),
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


def _scaper_form(name: str, distribution: Distribution | None) -> Distribution | None:
    match distribution:
        case ("between", low, high):
            return ("uniform", low, high)
        case ("normal", mean, deviation) if name != "source_time":
            return ("truncnorm", mean, deviation, QUANTITIES[name].low, QUANTITIES[name].high)
        case ("choose", values):
            return ("choose", list(values))
    return distribution


class _Planned(_core.Scaper):  # type: ignore[name-defined, misc]
    """A Scaper whose events are settled already."""

    def _instantiate_event(self, event: Any, **options: Any) -> Any:
        return event


def jams_text(
    values: list[dict[str, Any]],
    sandbox: dict[str, Any],
    notes: dict[str, Any],
) -> str:
    """The JAMS of a scene.

    `values` has the background and then each event: Scaper's fields, and any others to keep.
    `sandbox` has Scaper's settings, and `notes` is Earmark's own sandbox.
    """
    scaper = _Planned(sandbox["duration"], "", "")
    fields = _core.EventSpec._fields
    specs = [_core.EventSpec(*(value[name] for name in fields)) for value in values]
    scaper.bg_spec, scaper.fg_spec = specs[:1], specs[1:]
    jam = scaper._instantiate()
    annotation = jam.annotations[0]
    for observation, value in zip(annotation.data, values, strict=True):
        observation.value.update(value)
    # Scaper's specifications are distributions, and here each has one value.
    constants = [
        [item if item is None or name == "role" else ["const", item] for name, item in pairs]
        for pairs in (zip(fields, spec, strict=True) for spec in specs)
    ]
    made = vars(annotation.sandbox.scaper)
    annotation.sandbox.scaper = (
        made | sandbox | {"bg_spec": constants[:1], "fg_spec": constants[1:]}
    )
    annotation.sandbox.earmark = notes
    return json.dumps(jam.__json__, allow_nan=False)
