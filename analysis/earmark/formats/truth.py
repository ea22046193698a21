"""The true events of some recordings, from one table or from a folder of label files."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd

from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.clip_labels import labels_by_stimulus
from earmark.formats.label_tables import CROSSES_FILES
from earmark.formats.names import Recordings
from earmark.formats.reading import (
    LABEL_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Reading,
    read_label_file,
    read_weak_truth,
)
from earmark.formats.regions import BAND, LOUDNESS, REGION, LabelFile
from earmark.formats.tables import NoColumn, fault, numbers

# What Raven, BirdNET, DAS and people put between a recording's name and the file's suffix.
_ADDED_TO_NAME = re.compile(
    r"(\.birdnet\b.*|(\.table\.\d+)?\.selections?(\.table)?"
    r"|[-_. ]+(labels?|annotations?|annot|audacity|raven|events|truth))$",
    re.IGNORECASE,
)
_MIGHT_HOLD_LABELS = LABEL_SUFFIXES | WORKBOOK_SUFFIXES | {".json", ".xml", ".svl", ".rttm", ".trs"}
_ABOUT_THE_FOLDER = re.compile(
    r"^[^.]*(read.?me|licen[cs]e|credit|attribution|copying)[^.]*\.txt$", re.IGNORECASE
)


@dataclass
class Truth:
    events: pd.DataFrame
    """`stimulus`, `onset`, `offset`, `label`, and any bands and levels of loudness."""
    covered: set[str]
    """The recordings that the files speak of, with or without events."""
    used: set[Path]
    notes: list[str]
    has_file_each: bool = False
    """The files are named after recordings, so one that is not `covered` lacks its file."""
    clip_labels: dict[str, list[str]] | None = None
    """In place of events, where the truth has no times: the labels of each `covered` recording."""
    absent_labels: Sequence[str] = ()
    """Those that such a truth says of some recording that it lacks."""


class TruthReader:
    """Reads the truth of the `wanted` among some `recordings`, whose `duration` may be known.

    It also reads other labels that are laid out as a truth is. Its messages call them `what`.
    """

    def __init__(
        self,
        recordings: Recordings,
        wanted: Collection[str],
        reading: Reading,
        duration: Callable[[str], float | None],
        what: str = "truth",
        keeps_confidence: bool = False,
    ) -> None:
        self.what, self.keeps_confidence = what, keeps_confidence
        self.recordings, self.wanted = recordings, set(wanted)
        self.reading, self.duration = reading, duration

    def from_file(self, path: Path, only: str | None, *, may_be_weak: bool = False) -> Truth:
        """A file that names no recording is of the one it is named after, or the `only` one."""
        try:
            file = read_label_file(path, self.reading)
        except NoColumn:
            if may_be_weak and (weak := read_weak_truth(path, self.reading)):
                return _without_times(self._joined([(weak, None)], {path}), weak)
            raise
        own = next(iter(self._named_after(path.parent, [Path(path.name)])), only)
        if "stimulus" in file.rows and (len(file.rows) or own is None):
            return self._joined([(file, None)], {path})
        if own is None:
            raise EarmarkError(f"{path} needs a `filename` column, to tell the recordings apart.")
        return replace(self._joined([(file, own)], {path}), has_file_each=True)

    def from_folder(self, root: Path, files: list[Path], *, holds_truth: bool) -> Truth:
        """Of `files` in `root`, those named after a recording.

        If there are none, and the user has said that the folder `holds_truth`, all its tables.
        """
        files = [file for file in files if file.suffix.lower() in LABEL_SUFFIXES]
        read: list[tuple[LabelFile, str | None]] = []
        used, passed_over = set[Path](), list[NoColumn]()

        def label_files(files: list[Path]) -> Iterator[LabelFile]:
            """Some recorders write a log under the recording's name."""
            for file in files:
                try:
                    yield read_label_file(root / file, self.reading)
                except NoColumn as error:
                    passed_over.append(error)

        for recording, own in self._named_after(root, files).items():
            # Scaper writes the same truth twice, as JAMS and as text.
            jams = [file for file in own if file.suffix.lower() == ".jams"]
            found = list(label_files(jams or own))
            if len(found) > 1:
                names = few(file.path.relative_to(root) for file in found)
                raise EarmarkError(f"The {self.what} of {recording} could be {names}. Keep one.")
            read += [(file, recording) for file in found]
            used |= {root / file for file in own if jams}
        has_file_each = True
        if holds_truth and not read and not passed_over:
            read = [(file, None) for file in label_files(files) if "stimulus" in file.rows]
            has_file_each = not read
        truth = self._joined(read, used | {file.path for file, _ in read})
        truth.notes += [str(error).removeprefix(f"{root}{os.sep}") for error in passed_over[:1]]
        return replace(truth, has_file_each=has_file_each)

    def _named_after(self, root: Path, files: list[Path]) -> dict[str, list[Path]]:
        folder = root.resolve().name

        def name_of(file: Path) -> str:
            stems = [file.stem, unquote(file.stem), _ADDED_TO_NAME.sub("", file.stem)]
            names = [f"{folder}/{(file.parent / stem).as_posix()}" for stem in stems]
            return next((name for name in names if self.recordings.find(name, root / file)), "")

        names = {file: name for file in files if (name := name_of(file))}
        matched, found = self.recordings.match(names.values(), root), defaultdict(list)
        for file, name in names.items():
            if matched.get(name) in self.wanted:
                found[matched[name]].append(file)
        return found

    def _joined(self, files: list[tuple[LabelFile, str | None]], used: set[Path]) -> Truth:
        """Each file comes with the recording that it is named after, if any."""
        source: dict[str, Path] = {}
        events, left_out, noted = [], set(), defaultdict(list)
        for file, own in files:
            rows = file.rows
            if "end file" in rows:
                rows = self._cut_between_files(rows, file.path)
            names = set(rows["stimulus"]) if "stimulus" in rows else set()
            matched = self.recordings.match(sorted(names), file.path)
            if own and len(names) <= 1 and not matched:  # it may have been renamed since
                file.notes += [f"The rows of {name} were read as {own}'s." for name in names]
                rows = rows.assign(stimulus=own)
            else:
                left_out |= {name for name in names if matched.get(name) not in self.wanted}
                rows = rows.assign(stimulus=rows["stimulus"].map(matched))
            covered = self.wanted.intersection([own, *matched.values()])
            for recording in sorted(covered):
                if source.setdefault(recording, file.path) != file.path:
                    raise EarmarkError(
                        f"{source[recording]} and {file.path} are both "
                        f"the {self.what} of {recording}."
                    )
            events.append(self._events(file, rows))
            for note in file.notes:
                noted[note].append(file.path.name)
        notes = [f"{few(names, 2)}: {note}" for note, names in noted.items()]
        if left_out:
            notes.append(
                f"The {self.what} of {len(left_out)} other "
                f"recording{'s' if len(left_out) > 1 else ''} "
                f"was left out: {few(sorted(left_out), 3)}."
            )
        events = [table for table in events if len(table)]
        joined = pd.concat(events) if events else pd.DataFrame(columns=["stimulus", *REGION])
        return Truth(joined.reset_index(drop=True), set(source), used, notes)

    def _events(self, file: LabelFile, rows: pd.DataFrame) -> pd.DataFrame:
        # `isin` would copy all the wanted names for each file.
        wanted = np.array([name in self.wanted for name in rows["stimulus"]], bool)
        rows = rows[rows["onset"].notna() & wanted]
        rows = rows.assign(**{name: numbers(rows, name) for name in LOUDNESS if name in rows})
        if file.from_detector:  # its last window may pass the recording's end
            ends = {name: self.duration(name) for name in set(rows["stimulus"])}
            end = rows["stimulus"].map(ends).astype(float)
            rows = rows.assign(offset=rows["offset"].clip(upper=end.where(end > rows["onset"])))
        events = rows.filter(["stimulus", *REGION, *BAND, *LOUDNESS])
        if self.keeps_confidence and "confidence" in rows:
            with suppress(EarmarkError):  # a person's own scale, such as sure and unsure
                events = events.assign(confidence=numbers(rows, "confidence"))
        return events

    def _cut_between_files(self, rows: pd.DataFrame, where: Path) -> pd.DataFrame:
        """A Raven selection may begin in one file and end in the next."""
        crossing, rests = rows[rows["end file"] != ""], []
        rows = rows[rows["end file"] == ""]
        for line, row in crossing.iterrows():
            first, last = (self.recordings.find(row[c], where) for c in ("stimulus", "end file"))
            if self.wanted & {first, last}:
                if (end := self.duration(first) if first else None) is None:
                    raise fault(crossing, line, CROSSES_FILES)
                rest = {"stimulus": row["end file"], "onset": 0.0, "offset": row["offset"] - end}
                rests += [dict(row) | {"offset": end}, dict(row) | rest]
        cut = pd.concat([rows, pd.DataFrame(rests, columns=rows.columns)]) if rests else rows
        return cut[~(cut["offset"] < cut["onset"])]


def _without_times(truth: Truth, file: LabelFile) -> Truth:
    labels = labels_by_stimulus(truth.events, truth.covered)
    absent = sorted(set(file.rows["label"][file.rows["onset"].isna()]) - {""})
    return replace(truth, events=truth.events.head(0), clip_labels=labels, absent_labels=absent)


def unused_note(root: Path, files: list[Path], used: Collection[Path]) -> list[str]:
    """Names the label files and tables, among `files` in `root`, that were not read."""
    read = {path.resolve() for path in used}
    unused = [
        file.as_posix()
        for file in files
        if file.suffix.lower() in _MIGHT_HOLD_LABELS
        and not _ABOUT_THE_FOLDER.search(file.name)
        and (root / file).resolve() not in read
    ]
    return [f"Not used, in {root.resolve().name}: {few(unused, 8)}."] if unused else []
