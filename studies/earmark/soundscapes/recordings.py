"""The experimenter's own recordings as stimuli, with any truth and factor levels they come with."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from earmark.analysis.columns import OF_TASK, RESERVED
from earmark.audio import decode, playable, ultrasound
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.design.analysis_plan import MEASURED
from earmark.design.named_files import named_paths
from earmark.design.stimuli import HIGHEST_RATE, Distribution
from earmark.formats.file_names import MOST_BYTES
from earmark.formats.jams import jams_annotation, jams_text
from earmark.formats.names import composed, folded, usual_spellings
from earmark.formats.reading import Reading
from earmark.formats.regions import BAND, REGION
from earmark.formats.tables import column_key, read_table
from earmark.formats.truth import TruthReader, unused_note
from earmark.soundscapes import complexity, sound_warnings
from earmark.soundscapes.bank import SILENT_DB, frame_powers, silent
from earmark.soundscapes.layouts import (
    CREDIT_COLUMNS,
    FILE_HEADINGS,
    Credit,
    Folder,
    row_credit,
    rows_of,
)
from earmark.soundscapes.scenes import (
    NO_TRUTH,
    Event,
    Rendered,
    Scene,
    SetPlan,
    describe,
    events_of,
)
from earmark.soundscapes.threads import check_all
from earmark.soundscapes.weak_truth import WeakTruth
from earmark.soundscapes.writing import Listener, wav_writer

ROLES = ("main", "practice", "check")
_MEASURED = ("max_polyphony", "gini_polyphony", "event_count")
_OVERHANG = 0.05
"""Seconds by which a label may pass the end of its recording, since decoders differ that much."""


@dataclass
class _Row:
    file: Path
    where: str
    cells: dict[str, str] = field(default_factory=dict)

    @property
    def role(self) -> str:
        return folded(self.cells.get("role", "")) or "main"


class _Survey(NamedTuple):
    duration: float
    peak: float
    slowdown: int
    rate: int
    channels: int


class RecordingWriter:
    def __init__(self, study: StudyFile) -> None:
        assert study.recordings
        self.study, self.settings = study, study.recordings
        self.root = self._path(self.settings.folder)
        self.is_as_recorded = study.task.takes_any_sound
        self.mix: decode.Mix = "stereo" if self.is_as_recorded else "mean"

    def _path(self, name: str) -> Path:
        return self.study.folder / Path(name).expanduser()

    def plan(self, role: str, count: int | None, workers: int, most_gain_db: float) -> SetPlan:
        self.folder = Folder(self.root)
        self.folder.require_audio()
        every_row = self._rows()
        if not every_row:
            raise EarmarkError(f"{self.settings.table} lists no recordings.")
        rows = [row for row in every_row if row.role == role][:count]
        if len(rows) < (count or 1):
            raise EarmarkError(
                f"The study needs {count or 1} {role} recording(s), and has {len(rows)}. "
                f"Give them the role `{role}` in a `role` column of the recordings table."
            )
        truth, weak, warnings = self._truth(rows, every_row)
        needs_truth = any(task.needs_truth for task in self.study.tasks)
        is_enough = truth is not None or (weak and weak.scores_checks)
        if role == "check" and needs_truth and not is_enough:
            needed = "a truth with times" if weak else "a truth file"
            raise EarmarkError(f"The check recording {rows[0].file} needs {needed}.")
        examples = {
            row.file: self.folder.find(row.cells["example"], row.where)
            for row in rows
            if row.cells.get("example")
        }
        files = list(dict.fromkeys([*(row.file for row in rows), *examples.values()]))
        surveys = dict(zip(files, check_all(self._survey, files, workers), strict=True))
        peak = max(survey.peak for survey in surveys.values())
        gain_db = float(min(most_gain_db, math.floor(-20 * math.log10(peak))))
        # Files of one rate play alike, or the speed would tell which of them hold calls.
        slowdowns: dict[int, int] = {}
        for survey in surveys.values():
            slowdowns[survey.rate] = max(survey.slowdown, slowdowns.get(survey.rate, 1))

        scenes = []
        for row, name in zip(rows, _names_in(role, rows), strict=True):
            events = truth[row.file] if truth is not None else None
            scene = _scene(name, row.file, surveys[row.file].duration, events, gain_db)
            scene["slowdown"] = slowdowns[surveys[row.file].rate]
            scene["levels"] = self._levels(row, scene) if role == "main" else {}
            scene["columns"] = self._other_columns(row) | (weak.column(row.file) if weak else {})
            if example := examples.get(row.file):
                scene["example"] = _scene(name, example, surveys[example].duration, None, gain_db)
            elif "task" in scene["levels"]:
                raise EarmarkError(f"{row.where}: a search needs a file in the column `example`.")
            scenes.append(scene)
        if role == "main":
            self._require_every_cell(scenes)
            columns = [{k: dict(s)[k] for k in ("file", *MEASURED)} | s["columns"] for s in scenes]
            self.study.check_recordings(columns, truth is not None)
        credits = self.folder.credit_texts() + [
            Credit(file=row.file.as_posix(), credit=credit)
            for row in rows
            if (credit := row_credit(row.cells))
        ]
        info = describe(self._labels(scenes), False, truth is not None, credits, gain_db)
        if any(task.needs_bands for task in self.study.variants()):
            warnings += _lacking_bands(scenes)
        unscored = weak.warnings if weak else _why_unscored(scenes)
        info["warnings"] = [*unscored, *warnings] if needs_truth else warnings
        if weak:
            info["labels"], info["has_weak_truth"] = weak.labels, True
        info["sound_warnings"] = _sound_warnings(surveys) if self.is_as_recorded else []
        cells = [cell.levels for cell in self.study.stimulus_cells()] if role == "main" else [{}]
        return SetPlan(
            title=self.study.title or self.study.name, info=info, cells=cells, scenes=scenes
        )

    def _rows(self) -> list[_Row]:
        factors = self.study.stimulus_factors
        required = [factor for factor in factors if factor not in _MEASURED]
        if not self.settings.table:
            if required:
                raise EarmarkError(f"The factor {required[0]!r} needs a `table` of the recordings.")
            examples = self._in_folder(self.study.labels.examples.values())
            files = (file for file in self.folder.audio if file not in examples)
            return [_Row(file, str(self.root / file)) for file in files]
        path = self._path(self.settings.table)
        optional = [
            name for name in (*factors, "role", "example", *CREDIT_COLUMNS) if name not in required
        ]
        headings = [heading for heading in FILE_HEADINGS if heading not in factors]
        table = read_table(path, ["file", *required], optional, {"file": headings})
        rows: dict[Path, _Row] = {}
        for named, where in rows_of(table):
            row = _Row(self.folder.find(named["file"], where), where, named)
            if row.role not in ROLES:
                raise EarmarkError(f"{where}: the role is {row.role!r}. Use {few(ROLES)}.")
            if rows.setdefault(row.file, row) is not row:
                raise EarmarkError(f"{where}: {row.file} is listed twice.")
        return list(rows.values())

    def _truth(
        self, rows: list[_Row], every_row: list[_Row]
    ) -> tuple[dict[Path, list[Event]] | None, WeakTruth | None, list[str]]:
        """The events of `rows`, or else their labels, and what the experimenter should know."""
        given, table = self.settings.truth, self.settings.table
        source = self._path(given) if given else self.root
        used = {self._path(table)} if table else set()
        # A model's output or the list of labels may lie beside the audio, and is no truth.
        of_tasks = self._files_of_tasks() | self._in_folder(self.study.texts)
        used |= {self.root / file for file in of_tasks}
        if given and given.casefold() == "none":
            return None, None, unused_note(self.root, self.folder.files, used)
        reader = TruthReader(
            self.folder.recordings,
            [row.file.as_posix() for row in every_row],
            Reading(self._given_labels(), self.settings.min_confidence, self.settings.tiers or ()),
            lambda name: decode.probe(self.root / name).duration,
        )
        folders = [self.folder]
        if not source.is_dir():
            main = [row.file.as_posix() for row in every_row if row.role == "main"]
            truth = reader.from_file(
                source, only=main[0] if len(main) == 1 else None, may_be_weak=True
            )
            if truth.has_file_each and len(main) > 1:  # the others' files lie beside this one
                source = source.parent
        if source.is_dir():
            if source.resolve() != self.root.resolve():
                folders.append(Folder(source))
            files = folders[-1].files
            if not given:
                files = [file for file in files if file not in of_tasks]
            if table:
                files = [f for f in files if (source / f).resolve() != self._path(table).resolve()]
            truth = reader.from_folder(source, files, holds_truth=bool(given))
        notes = truth.notes
        for folder in folders:
            notes += unused_note(folder.root, folder.files, used | truth.used)

        lacking = [row.file for row in rows if row.file.as_posix() not in truth.covered]
        if not given and len(lacking) == len(rows):
            return None, None, notes
        if lacking and truth.has_file_each:
            raise EarmarkError(
                f"{source} has no truth file for {few(lacking, 5)}. Name each as its "
                "recording (an empty .txt means no events), or set `truth: none`."
                + "".join(f"\n{note}" for note in notes)
            )
        if notes and not truth.covered:
            raise EarmarkError(
                f"{source} names none of the recordings, such as {lacking[0]}. {' '.join(notes)}"
            )
        if lacking:
            notes.append(f"{source.name} does not name {few(lacking, 5)}: no events are there.")
        if truth.clip_labels:
            return None, WeakTruth(self.study, truth, self._given_labels()), notes
        events: dict[Path, list[Event]] = {row.file: [] for row in every_row}
        found = truth.events.reindex(columns=["stimulus", *REGION, *BAND])
        for name, onset, offset, label, low, high in found.to_numpy():
            event = Event(round(onset, 6), round(offset, 6), label)
            banded = event if math.isnan(low) else event._replace(low_hz=low, high_hz=high)
            events[Path(name)].append(banded)
        return events, None, notes

    def _files_of_tasks(self) -> set[Path]:
        """Those in the folder that a task's settings name, alone or by their folder."""
        named, root = named_paths(self.study), self.root.resolve()
        return {f for f in self.folder.files if any(map((root / f).is_relative_to, named))}

    def _in_folder(self, names: Iterable[str]) -> set[Path]:
        """Those of the study's files that are among the recordings, by their paths there."""
        root, paths = self.root.resolve(), (self._path(name).resolve() for name in names)
        return {path.relative_to(root) for path in paths if path.is_relative_to(root)}

    def stimulus_files(self) -> dict[str, Path]:
        """By each stimulus's name, its recording's path within the folder."""
        self.folder = Folder(self.root)
        every_row, files = self._rows(), dict[str, Path]()
        for role in ROLES:
            rows = [row for row in every_row if row.role == role]
            files |= zip(_names_in(role, rows), (row.file for row in rows), strict=True)
        return files

    def _given_labels(self) -> list[str]:
        return list(self.settings.labels or self.study.labels)

    def _other_columns(self, row: _Row) -> dict[str, str]:
        """The table's own columns, under names that the export does not use for something else."""
        read = ("file", "role", *self.study.stimulus_factors)
        taken = {
            column_key(name) for name in (*RESERVED, *OF_TASK, *self.study.factors, "auto_slowdown")
        }
        return {
            f"{name}_given" if column_key(name) in taken else name: value
            for name, value in row.cells.items()
            if name not in read
        }

    def _survey(self, file: Path) -> _Survey:
        path, length, peak, power, call = self.root / file, 0, 0.0, 0.0, 0.0
        info = decode.probe(path)
        for block in decode.blocks(path, info.rate, mix=self.mix):
            frames = block.reshape(len(block), -1)
            length, peak = length + len(block), max(peak, float(np.abs(block).max()))
            power = max(power, *(frame_powers(channel, info.rate).max() for channel in frames.T))
            if self.is_as_recorded:
                call = max(call, ultrasound.call_in(frames, info.rate))
        if power < 10 ** (SILENT_DB / 10):
            raise silent(path)
        slowdown = ultrasound.slowdown_for(call)
        return _Survey(length / info.rate, peak, slowdown, info.rate, info.channels)

    def _levels(self, row: _Row, scene: Scene) -> dict[str, str]:
        measures = scene["polyphony"], scene["gini"], len(scene["events"])
        levels = {}
        for factor in self.study.stimulus_factors:
            options = self.study.factors[factor]
            if factor in row.cells:
                value: Any = row.cells[factor]
                names = [name for name, level in options.items() if _spelt(value, name, level)]
                names.sort(key=lambda name: name != value)
            elif scene["polyphony"] is None:
                raise EarmarkError(f"The factor {factor!r} needs truth, or a column in the table.")
            else:
                value = measures[_MEASURED.index(factor)]
                # A value on the edge between two ranges belongs to the lower.
                names = [name for name, level in options.items() if _within(value, level)]
                names.sort(key=lambda name: np.min(options[name][1]))
            if not names:
                raise EarmarkError(
                    f"{row.where}: {factor} is {value!r}, which is none of its levels "
                    f"({few(options)}). Add a level, or leave the recording out."
                )
            levels[factor] = names[0]
        return levels

    def _require_every_cell(self, scenes: list[Scene]) -> None:
        filled = {tuple(scene["levels"].values()) for scene in scenes}
        for cell in self.study.stimulus_cells():
            if tuple(cell.levels.values()) not in filled:
                levels = ", ".join(f"{factor} = {level}" for factor, level in cell.levels.items())
                raise EarmarkError(f"No recording falls in the cell ({levels}).")

    def _labels(self, scenes: list[Scene]) -> list[str]:
        """The label list. Truth that differs from it only in letter case takes its spelling."""
        given = self._given_labels()
        usual = usual_spellings(given or (e.label for scene in scenes for e in scene["events"]))
        spellings = {folded(label): label for label in usual.values()}
        for scene in scenes:
            for index, event in enumerate(scene["events"]):
                if not (label := spellings.get(folded(event.label), "")):
                    raise EarmarkError(
                        f"The truth of {scene['file']} has the label {event.label!r}, which is "
                        f"not among the study's labels ({few(given)})."
                    )
                scene["events"][index] = event._replace(label=label)
        return given or sorted(spellings.values())

    def render(self, scene: Scene, out: Path, stems: bool, listen: Listener) -> Rendered:
        self._convert(scene, out / f"{scene['id']}.wav", listen)
        if "example" in scene:
            self._convert(scene["example"], out / f"{scene['id']}_example.wav", lambda *_: None)
        regions = [
            dict(zip(Event._fields[:3], e[:3], strict=True)) | e.band for e in events_of(scene)
        ]
        truth = [] if scene["polyphony"] is None else [jams_annotation(regions, "reference")]
        (out / f"{scene['id']}.jams").write_text(jams_text(truth, scene["duration"], scene["file"]))
        return [(None, None)] * len(regions)

    def _convert(self, scene: Scene, path: Path, listen: Listener) -> None:
        source = self.root / scene["file"]
        info = decode.probe(source)
        highest = HIGHEST_RATE if self.is_as_recorded else playable.HIGHEST_RATE
        rate = min(highest, max(playable.LOWEST_RATE, info.rate))
        channels = min(2, info.channels) if self.is_as_recorded else 1
        with wav_writer(path, rate, int(scene["duration"] * rate), channels=channels) as write:
            for block in decode.blocks(source, rate, mix=self.mix):
                scaled = block * np.float32(10 ** (scene["gain_db"] / 20))
                write(scaled)
                listen(scaled, rate)


def _sound_warnings(surveys: dict[Path, _Survey]) -> list[str]:
    own = [(file.as_posix(), survey) for file, survey in surveys.items()]
    return [
        *sound_warnings.slowed([name for name, s in own if s.slowdown > 1]),
        *sound_warnings.folded([name for name, s in own if s.channels > 2]),
        *sound_warnings.too_fast([name for name, s in own if s.rate > HIGHEST_RATE], HIGHEST_RATE),
    ]


def _lacking_bands(scenes: list[Scene]) -> list[str]:
    events = [event for scene in scenes for event in scene["events"]]
    if not (lacking := sum(not event.band for event in events)):
        return []
    return [
        f"The truth gives no band of frequencies for {lacking} of {len(events)} events, so boxes "
        "around those are scored on time alone."
    ]


def _why_unscored(scenes: list[Scene]) -> list[str]:
    if scenes[0]["polyphony"] is None:
        return [NO_TRUTH]
    if not any(scene["events"] for scene in scenes):
        return ["The truth holds no event, so answers cannot be scored."]
    return []


def _scene(
    name: str, file: Path, duration: float, events: list[Event] | None, gain_db: float
) -> Scene:
    duration = round(duration, 6)
    if late := [e for e in events or () if e.offset > duration + _OVERHANG or e.onset > duration]:
        raise EarmarkError(
            f"The truth of {file} has {late[0].label!r} until {late[0].offset:g} s, and the "
            f"recording ends at {duration:g} s. Are its times in seconds?"
        )
    kept = [event._replace(offset=min(event.offset, duration)) for event in events or ()]
    kept.sort(key=lambda event: event[:3])
    onsets = [round(event.onset * 1e6) for event in kept]
    lengths = [round(event.offset * 1e6) - round(event.onset * 1e6) for event in kept]
    polyphony, gini = complexity.measure(onsets, lengths, round(duration * 1e6))
    return Scene(
        id=name,
        levels={},
        duration=duration,
        events=kept,
        polyphony=None if events is None else polyphony,
        gini=None if events is None else round(gini, 6),
        gain_db=gain_db,
        file=file.as_posix(),
    )


def _names_in(role: str, rows: list[_Row]) -> list[str]:
    return _names(rows) if role == "main" else [f"{role}{n + 1:02}" for n in range(len(rows))]


def _names(rows: list[_Row]) -> list[str]:
    """Each file's name without its extension, or its whole path where names repeat."""

    def plain(text: str) -> str:
        # In Indic scripts and Thai, the vowels are marks, which `\w` leaves out.
        marks = "".join(c for c in set(text) if unicodedata.category(c).startswith("M"))
        name = re.sub(rf"[^\w{marks}.-]+", "_", composed(text))[-80:]
        return name.encode()[-MOST_BYTES:].decode(errors="ignore").lstrip(".-") or "recording"

    stems = Counter(plain(row.file.stem).casefold() for row in rows)
    names: dict[str, str] = {}
    for row in rows:
        name = plain(row.file.stem)
        name = name if stems[name.casefold()] == 1 else plain(row.file.as_posix())
        if name.casefold() in names:
            raise EarmarkError(f"{row.where}: two recordings would be called {name}. Rename one.")
        names[name.casefold()] = name
    return list(names.values())


def _spelt(text: str, name: str, level: Any) -> bool:
    """Whether a table's cell means this level, by its name or its value."""
    value = level[1] if isinstance(level, tuple) and level[0] == "const" else level
    value = value.get("target") if isinstance(value, dict) else value
    return _plain(text) in (_plain(name), _plain(str(value)))


def _plain(text: str) -> float | str:
    """A spreadsheet may write the level 0.5 as 0,5 or 0.50. In 1,000 the comma is ambiguous."""
    try:
        return float(re.sub(r",(?!\d{3}$)", ".", folded(text)))
    except ValueError:
        return folded(text)


def _within(value: float, level: Distribution) -> bool:
    if level[0] in ("between", "uniform", "truncnorm"):
        return bool(level[-2] <= value <= level[-1])
    return value in (level[1] if level[0].startswith("choose") else level[1:2])
