"""The experimenter's own recordings as stimuli, with any truth and factor levels they come with."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.labelfiles import jams_annotation, jams_text, read_labels
from earmark.audio import decode
from earmark.base import EarmarkError
from earmark.design import StudyFile
from earmark.design.stimuli import Distribution
from earmark.formats.tables import read_table
from earmark.soundscapes import complexity
from earmark.soundscapes.bank import SILENT_DB, frame_powers, silent
from earmark.soundscapes.layouts import (
    CREDIT_COLUMNS,
    FILE_HEADINGS,
    Credit,
    Folder,
    composed,
    folded,
    listed,
    row_credit,
    rows_of,
)
from earmark.soundscapes.scenes import Event, Plan, Rendered, Scene, describe, events_of
from earmark.soundscapes.threads import check_all
from earmark.soundscapes.writing import Listener, wav_writer

ROLES = ("main", "practice", "check")
_MEASURED = ("max_polyphony", "gini_polyphony", "event_count")
_TRUTH_SUFFIX = re.compile(r"(\.table\.\d+)?(\.selections)?\.(jams|txt|tsv|csv|ann|lab)$")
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


class Archive:
    def __init__(self, study: StudyFile) -> None:
        assert study.recordings
        self.study, self.settings = study, study.recordings
        self.root = self._path(self.settings.folder)

    def _path(self, name: str) -> Path:
        return self.study.folder / Path(name).expanduser()

    def plan(self, role: str, count: int | None, workers: int, most_gain_db: float) -> Plan:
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
        truth = self._truth(rows)
        if role == "check" and truth is None:
            raise EarmarkError(f"The check recording {rows[0].file} needs a truth file.")
        examples = {
            row.file: self.folder.find(row.cells["example"], row.where)
            for row in rows
            if row.cells.get("example")
        }
        files = list(dict.fromkeys([*(row.file for row in rows), *examples.values()]))
        surveys = dict(zip(files, check_all(self._survey, files, workers), strict=True))
        peak = max(peak for _, peak in surveys.values())
        gain_db = float(min(most_gain_db, math.floor(-20 * math.log10(peak))))

        scenes = []
        names = _names(rows) if role == "main" else [f"{role}{n + 1:02}" for n in range(len(rows))]
        for row, name in zip(rows, names, strict=True):
            events = truth[row.file] if truth is not None else None
            scene = _scene(name, row.file, surveys[row.file][0], events, gain_db)
            scene["levels"] = self._levels(row, scene) if role == "main" else {}
            if example := examples.get(row.file):
                scene["example"] = _scene(name, example, surveys[example][0], None, gain_db)
            elif "task" in scene["levels"]:
                raise EarmarkError(f"{row.where}: a search needs a file in the column `example`.")
            scenes.append(scene)
        if role == "main":
            self._require_every_cell(scenes)
        credits = self.folder.credit_texts() + [
            Credit(file=row.file.as_posix(), credit=credit)
            for row in rows
            if (credit := row_credit(row.cells))
        ]
        info = describe(self._labels(scenes), False, truth is not None, credits, gain_db)
        cells = [cell.levels for cell in self.study.stimulus_cells()] if role == "main" else [{}]
        return Plan(
            title=self.study.title or self.study.name, info=info, cells=cells, scenes=scenes
        )

    def _rows(self) -> list[_Row]:
        factors = self.study.stimulus_factors
        required = [factor for factor in factors if factor not in _MEASURED]
        if not self.settings.table:
            if required:
                raise EarmarkError(f"The factor {required[0]!r} needs a `table` of the recordings.")
            return [_Row(file, str(self.root / file)) for file in self.folder.audio]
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
                raise EarmarkError(f"{where}: the role is {row.role!r}. Use {listed(ROLES)}.")
            if rows.setdefault(row.file, row) is not row:
                raise EarmarkError(f"{where}: {row.file} is listed twice.")
        return list(rows.values())

    def _truth(self, rows: list[_Row]) -> dict[Path, list[Event]] | None:
        given = self.settings.truth
        if given and given.casefold() == "none":
            return None
        if given and not self._path(given).is_dir():
            return self._truth_in_one_file(self._path(given), rows)
        folder = Folder(self._path(given)) if given else self.folder
        table = self._path(self.settings.table or "").resolve()
        by_stem = defaultdict(list)
        for file in folder.files:
            stem, found = _TRUTH_SUFFIX.subn("", folded(file.name))
            if found and (folder.root / file).resolve() != table:
                by_stem[stem].append(file)
        paths = {}
        for row in rows:
            names = (folded(name) for name in (row.file.stem, row.file.name))
            files = [file for name in names for file in by_stem[name]]
            beside = [file for file in files if file.parent == row.file.parent]
            shared = files and sum(other.stem == row.file.stem for other in self.folder.audio) > 1
            files = beside if beside or shared else files
            # Scaper writes the same truth twice, as JAMS and as text.
            files = [file for file in files if file.suffix.lower() == ".jams"] or files
            if len(files) > 1:
                raise EarmarkError(f"The truth of {row.file} could be {listed(files)}. Keep one.")
            if files:
                paths[row.file] = folder.root / files[0]
        if not paths and not given:
            return None
        if lacking := [row.file for row in rows if row.file not in paths]:
            raise EarmarkError(
                f"{folder.root} has no truth file for {listed(lacking, 5)}. Name each as its "
                "recording (an empty .txt means no events), or set `truth: none`."
            )
        return {file: _events(read_labels(path)) for file, path in paths.items()}

    def _truth_in_one_file(self, path: Path, rows: list[_Row]) -> dict[Path, list[Event]]:
        regions = read_labels(path)
        if "stimulus" not in regions:
            if len(rows) > 1:
                raise EarmarkError(
                    f"{path} needs a `filename` column, to tell the recordings apart."
                )
            return {rows[0].file: _events(regions)}
        truth: dict[Path, list[Event]] = {row.file: [] for row in rows}
        for name, group in regions.groupby("stimulus"):
            truth.get(self.folder.find(str(name), str(path)), []).extend(_events(group))
        return truth

    def _survey(self, file: Path) -> tuple[float, float]:
        """(duration, peak)."""
        path, length, peak, power = self.root / file, 0, 0.0, 0.0
        rate = decode.probe(path).rate
        for block in decode.blocks(path, rate):
            length, peak = length + len(block), max(peak, float(np.abs(block).max()))
            power = max(power, frame_powers(block, rate).max())
        if power < 10 ** (SILENT_DB / 10):
            raise silent(path)
        return length / rate, peak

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
                    f"({listed(options)}). Add a level, or leave the recording out."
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
        given = list(self.settings.labels or self.study.labels)
        counts = Counter(event.label for scene in scenes for event in scene["events"])
        spellings: dict[str, str] = {}
        for label in given or [label for label, _ in counts.most_common()]:
            spellings.setdefault(folded(label), label)
        for scene in scenes:
            for index, event in enumerate(scene["events"]):
                if not (label := spellings.get(folded(event.label), "")):
                    raise EarmarkError(
                        f"The truth of {scene['file']} has the label {event.label!r}, which is "
                        f"not among the study's labels ({listed(given)})."
                    )
                scene["events"][index] = event._replace(label=label)
        return given or sorted(spellings.values())

    def render(self, scene: Scene, out: Path, stems: bool, listen: Listener) -> Rendered:
        self._convert(scene, out / f"{scene['id']}.wav", listen)
        if "example" in scene:
            self._convert(scene["example"], out / f"{scene['id']}_example.wav", lambda *_: None)
        regions = [dict(zip(Event._fields[:3], e[:3], strict=True)) for e in events_of(scene)]
        truth = [] if scene["polyphony"] is None else [jams_annotation(regions, "reference")]
        (out / f"{scene['id']}.jams").write_text(jams_text(truth, scene["duration"], scene["file"]))
        return [(None, None)] * len(regions)

    def _convert(self, scene: Scene, path: Path, listen: Listener) -> None:
        source = self.root / scene["file"]
        # Browsers play no rate outside this range.
        rate = min(96000, max(8000, decode.probe(source).rate))
        with wav_writer(path, rate, int(scene["duration"] * rate)) as write:
            for block in decode.blocks(source, rate):
                scaled = block * np.float32(10 ** (scene["gain_db"] / 20))
                write(scaled)
                listen(scaled, rate)


def _events(regions: pd.DataFrame) -> list[Event]:
    rows = regions[["onset", "offset", "label"]].to_numpy()
    return [Event(round(a, 6), round(b, 6), composed(label)) for a, b, label in rows]


def _scene(
    name: str, file: Path, duration: float, events: list[Event] | None, gain_db: float
) -> Scene:
    duration = round(duration, 6)
    if late := [e for e in events or () if e.offset > duration + _OVERHANG or e.onset > duration]:
        raise EarmarkError(
            f"The truth of {file} has {late[0].label!r} until {late[0].offset:g} s, and the "
            f"recording ends at {duration:g} s. Are its times in seconds?"
        )
    kept = sorted(event._replace(offset=min(event.offset, duration)) for event in events or ())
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


def _names(rows: list[_Row]) -> list[str]:
    """Each file's name without its extension, or its whole path where names repeat."""

    def plain(text: str) -> str:
        return re.sub(r"[^\w.-]+", "_", composed(text)).lstrip(".-")[-80:] or "recording"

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
    return _plain(text) in (_plain(name), _plain(str(getattr(value, "target", value))))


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
