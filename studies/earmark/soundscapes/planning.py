"""Planning every scene of a set, and the one gain that keeps them all from clipping."""

import math
from collections.abc import Iterator
from itertools import cycle
from typing import Literal, NamedTuple

import numpy as np

from earmark.audio import playable
from earmark.base import EarmarkError
from earmark.design import StudyFile
from earmark.design.stimuli import MOST_EVENTS, STIMULUS_FACTORS, Soundscapes
from earmark.soundscapes import complexity, sound_warnings
from earmark.soundscapes.bank import FRAMES_A_SECOND, Clip, mono_mix, open_bank
from earmark.soundscapes.cell_filling import CellFiller
from earmark.soundscapes.clip_assignment import ClipAssigner, ClipPart
from earmark.soundscapes.mixer import Mixer
from earmark.soundscapes.scaper_adapter import Sampler
from earmark.soundscapes.scene_files import SceneWriter
from earmark.soundscapes.scenes import Event, Excerpt, Scene, SetPlan, describe
from earmark.soundscapes.threads import in_threads

Role = Literal["main", "practice", "check"]
CEILING = 0.98
QUIETEST_LUFS = -68
MOST_SCENES = 200_000
MOST_EVENTS_IN_ALL = 2_000_000
TRACK_SECONDS = 60
"""A practice scene that is longer than this is a track with every class."""


class CellSettings(NamedTuple):
    levels: dict[str, str]
    settings: Soundscapes
    target: str | None


def main_cells(study: StudyFile) -> list[CellSettings]:
    assert study.soundscapes
    cells = []
    for cell in study.stimulus_cells():
        values = {name: value for name, value in cell.values.items() if name in STIMULUS_FACTORS}
        if "event_count" in values and study.soundscapes.events_per_class:
            raise EarmarkError("The factor event_count and events_per_class exclude each other.")
        target = cell.values["task"]["target"] if "task" in cell.values else None
        cells.append(CellSettings(cell.levels, study.soundscapes.model_copy(update=values), target))
    return cells


def extra_cells(
    study: StudyFile, role: Role, count: int, duration: float | None, target: str | None
) -> list[CellSettings]:
    """Scenes outside the design. Practice is like the study, and a check is easy."""
    base = study.soundscapes
    assert base
    duration = duration or (base.duration if role == "practice" else min(base.duration, 10))
    update: dict[str, object] = {
        "per_cell": count,
        "duration": duration,
        "gini_polyphony": None,
        "event_time": None,
        "events_per_class": None,
        "event_count": None,
        "allow_repeated_label": True,
        "allow_repeated_source": True,
    }
    if role == "check":
        update |= {"event_count": ("between", 2, 3), "max_polyphony": ("const", 1)}
        update |= {"snr": ("const", 12.0), "event_duration": None, "protected_labels": ()}
        update |= _for_every_task(study)
    elif duration > TRACK_SECONDS:
        rounds = (base.events_per_class or 0) * duration / base.duration or duration / 40
        update["events_per_class"] = max(1, round(rounds))
    else:
        update |= {"max_polyphony": ("between", 1, 2)}
        update |= {
            "event_count": ("between", max(2, round(0.3 * duration)), max(3, round(0.4 * duration)))
        }
    return [CellSettings({}, base.model_copy(update=update), target)]


def _for_every_task(study: StudyFile) -> dict[str, object]:
    """Settings under which a check holds a sound that each condition asks for."""
    asked = [study.asked_labels(task, []) for task in study.variants() if task.labels]
    known = open_bank(study).labels if asked else []
    offers = [own for labels in asked if (own := [label for label in known if label in labels])]
    if not offers:
        return {}
    if shared := [label for label in known if all(label in own for own in offers)]:
        return {"labels": tuple(shared)}
    one_each = tuple(dict.fromkeys(own[0] for own in offers))
    return {"labels": one_each, "events_per_class": 1, "event_count": None, "max_polyphony": None}


class Planner:
    def __init__(self, study: StudyFile, writer: SceneWriter, role: Role, workers: int) -> None:
        self.study, self.writer, self.role, self.workers = study, writer, role, workers
        self.seed = [study.seed, ("main", "practice", "check").index(role)]
        self.rng = np.random.default_rng(self.seed)
        self.bank = open_bank(study)

    def plan(self, cells: list[CellSettings], most_gain_db: float) -> SetPlan:
        self._check(cells)
        self.bank.inspect(self.bank.labels, self.workers)
        self.durations, credits = self.writer.backgrounds.inspect(self.workers)
        assigner = ClipAssigner(self.bank, self.rng)
        scenes = [scene for item in enumerate(cells) for scene in self._scenes(assigner, *item)]
        self._name(scenes)
        gain_db = self._level(scenes, most_gain_db)

        used = {
            event.excerpt.file
            for s in _with_examples(scenes)
            for event in s["events"]
            if event.excerpt
        }
        clips = {file for files in self.bank.files.values() for file in files}
        credits += [c for c in self.bank.credits if c["file"] in used or c["file"] not in clips]
        info = describe(self.bank.labels, self.bank.synthetic, True, credits, gain_db)
        # All scenes are slowed alike, or the speed would tell which of them hold a call.
        takes = [clip for label in self.bank.labels for clip in self.bank.clips(label)]
        slowdown = max(clip.slowdown for clip in takes) if self.study.task.takes_any_sound else 1
        for scene in scenes:
            scene["slowdown"] = slowdown
        info["sound_warnings"] = self._sound_warnings(takes, slowdown > 1)
        title = self.study.title or self.study.name
        return SetPlan(title=title, info=info, cells=[cell.levels for cell in cells], scenes=scenes)

    def _sound_warnings(self, clips: list[Clip], is_slowed: bool) -> list[str]:
        root, backgrounds = self.bank.sources.root, self.writer.backgrounds
        cancelling = [clip.file for clip in clips if root and mono_mix(root / clip.file) != "mean"]
        cancelling += [file for file in self.durations if backgrounds.mix(file) != "mean"]
        return [
            *sound_warnings.cut_off([c.file for c in clips if c.is_cut_off], self.bank.rate),
            *sound_warnings.cancelling(cancelling),
            *sound_warnings.slowed_scenes([c.file for c in clips if is_slowed and c.slowdown > 1]),
        ]

    def _check(self, cells: list[CellSettings]) -> None:
        settings, task = cells[0].settings, self.study.task
        if settings.sample_rate > playable.HIGHEST_RATE and not task.takes_any_sound:
            raise EarmarkError(
                f"A `{task.kind}` step takes a sample_rate of up to {playable.HIGHEST_RATE}."
            )
        scenes = settings.per_cell * len(cells)
        per_class = (settings.events_per_class or 0) * len(self.bank.labels)
        counts = [cell.settings.event_count for cell in cells if cell.settings.event_count]
        numbers = [max(np.hstack(count[1:])) for count in counts]
        events = per_class or max(numbers, default=0.35 * settings.duration)
        if scenes > MOST_SCENES or events > MOST_EVENTS or scenes * events > MOST_EVENTS_IN_ALL:
            raise EarmarkError(
                f"This makes {scenes} scenes of about {events:.0f} events. The limits are "
                f"{MOST_SCENES} scenes, {MOST_EVENTS} events a scene "
                f"and {MOST_EVENTS_IN_ALL} in all."
            )
        for target in self.bank.known(cell.target for cell in cells if cell.target):
            if len(self.bank.files[target]) < 2:
                raise EarmarkError(
                    f"The target class {target!r} needs two clips: one is kept as the example."
                )

    def _scenes(self, assigner: ClipAssigner, number: int, cell: CellSettings) -> Iterator[Scene]:
        settings = cell.settings
        protected = self.bank.known(settings.protected_labels)
        total = int(settings.duration * FRAMES_A_SECOND + 1e-6)
        sampler = Sampler(settings, protected, [*self.seed, number])
        assigner.start_cell(sampler, total, cell.target and self.bank.known([cell.target])[0])
        levels = ", ".join(f"{factor} = {level}" for factor, level in cell.levels.items())
        name = f"The cell ({levels})" if levels else f"The set of {self.role} scenes"
        files = cycle(self.rng.permutation(list(self.durations)).tolist())
        for draft in CellFiller(name, settings, assigner, self.rng, protected).fill():
            timed = sorted(zip(draft.onsets, draft.parts, strict=True), key=lambda pair: pair[0])
            scene = self._scene(cell, timed, total, next(files))
            if assigner.held_out:
                part = assigner.part(assigner.held_out)
                frames = max(part.length + 10, FRAMES_A_SECOND // 2)
                scene["example"] = self._scene(cell, [(5, part)], frames, scene["file"])
            yield scene

    def _scene(
        self, cell: CellSettings, timed: list[tuple[int, ClipPart]], total: int, file: str
    ) -> Scene:
        onsets, lengths = [onset for onset, _ in timed], [part.length for _, part in timed]
        polyphony, gini = complexity.measure(onsets, lengths, total)
        spare = max(0, self.durations[file] - total / FRAMES_A_SECOND)
        return Scene(
            id="",
            levels=cell.levels,
            duration=total / FRAMES_A_SECOND,
            events=[_event(onset, part) for onset, part in timed],
            polyphony=polyphony,
            gini=round(gini, 6),
            gain_db=0,
            file=file,
            file_time=math.floor(self.rng.uniform(0, spare) * 1000) / 1000,
        )

    def _name(self, scenes: list[Scene]) -> None:
        """Number the scenes in a random order, so that a name says nothing of its cell."""
        pattern = "s{:04}" if len(scenes) < 10_000 else "s{:06}"
        if self.role != "main":
            pattern = self.role + "{:02}"
        for scene, number in zip(scenes, self.rng.permutation(len(scenes)).tolist(), strict=True):
            scene["id"] = pattern.format(number + 1)
        scenes.sort(key=lambda scene: scene["id"])

    def _level(self, scenes: list[Scene], most_gain_db: float) -> float:
        def survey(scene: Scene) -> float:
            mixer = Mixer(scene, self.writer.sounds, self.writer.backgrounds)
            scene["file_lufs"], peak = mixer.survey()
            return peak

        everything = sorted(_with_examples(scenes), key=lambda scene: scene["file"])
        peak = max(in_threads(survey, everything, min(self.workers, len(everything))))
        gain_db = float(min(most_gain_db, math.floor(20 * math.log10(CEILING / peak))))
        snrs = [event.snr or 0 for scene in everything for event in scene["events"]]
        quietest = self.writer.settings.ref_db + gain_db + min(0, *snrs)
        if quietest < QUIETEST_LUFS:
            raise EarmarkError(
                f"With snr from {min(snrs):.0f} to {max(snrs):.0f} dB and nothing clipping, the "
                f"quietest sound would be at {quietest:.0f} LUFS, too quiet to measure. "
                f"Narrow snr, or {'have fewer events at once' if gain_db else 'raise ref_db'}."
            )
        for scene in everything:
            scene["gain_db"] = gain_db
        return gain_db


def _with_examples(scenes: list[Scene]) -> list[Scene]:
    return scenes + [scene["example"] for scene in scenes if "example" in scene]


def _event(onset: int, part: ClipPart) -> Event:
    clip, drawn = part.clip, part.drawn
    excerpt = Excerpt(
        clip.file,
        clip.start + part.first / FRAMES_A_SECOND,
        part.length / FRAMES_A_SECOND / (drawn.time_stretch or 1),
        drawn.pitch_shift,
        drawn.time_stretch,
    )
    start, end = onset / FRAMES_A_SECOND, (onset + part.length) / FRAMES_A_SECOND
    return Event(start, end, clip.label, round(drawn.snr, 3), excerpt)
