"""Tables with a row a region: Raven's, BirdNET's, DCASE's, Audacity's and people's own."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.base.wording import few
from earmark.formats.bands import BAND_HEADINGS, with_bands
from earmark.formats.headerless import read_headerless
from earmark.formats.regions import BAND, LOUDNESS, MAX_SECONDS, REGION, LabelFile, bad_times
from earmark.formats.tables import (
    MISSING,
    NoColumn,
    column_key,
    fault,
    numbers,
    parse_table,
    read_text,
)

_SECONDS = ("", "s", "sec", "secs", "seconds", "in seconds", "ss.msec", "hh:mm:ss.ms")
_MILLISECONDS = ("ms", "msec", "millis", "milliseconds", "in ms")


def _timed(*words: str, units: Sequence[str] = _SECONDS + _MILLISECONDS) -> list[str]:
    forms = ("{}", "{} time", "event {}", "time {}", "t {}")
    names = [form.format(word) for form in forms for word in words]
    return [f"{name} {unit}".strip() for unit in units for name in names]


_WORDS = {
    "onset": ("onset", "start", "begin", "from"),
    "offset": ("offset", "end", "stop", "to", "finish"),
    "length": ("duration", "delta", "dur"),
}
_IN_MILLISECONDS = {
    column_key(name) for words in _WORDS.values() for name in _timed(*words, units=_MILLISECONDS)
}
_LENGTHS = _timed(*_WORDS["length"])
# Kaleidoscope calls the start OFFSET, and gives a DURATION.
_TIMES = {
    "onset": [*_timed(*_WORDS["onset"]), "tmin", "xmin", "t1", "time", "offset"],
    "offset": [*_timed(*_WORDS["offset"]), "tmax", "xmax", "t2", *_LENGTHS],
}
HEADINGS: dict[str, Sequence[str]] = {
    "label": [
        "label", "event label", "class", "annotation", "species", "tag", "category", "sound",
        "type", "labels", "common name", "species name", "scientific name", "species code",
        "manual id", "class name", "class label", "call type", "sound type", "event type",
        "trial type", "sound event", "sound event recording", "name", "event", "text", "value",
    ],
    "stimulus": [
        "stimulus", "filename", "file", "recording", "audio", "clip", "begin file", "begin path",
        "file path", "path", "audio file", "audio filename", "audio path", "sound file",
        "sound files", "in file", "source file", "notated path", "wav", "wav file", "fname",
        "segment id", "recording id", "file id", "clip id", "scene",
    ],
    "confidence": ["confidence", "probability", "prob", "conf"],
    **{name: [name] for name in LOUDNESS},
    **BAND_HEADINGS,
}  # fmt: skip
"""Of several such columns, the first that holds anything is used."""

CROSSES_FILES = "the selection ends in another file. In Raven, split it at the file's end."
_RAVEN = {name: [name] for name in ("selection", "view", "file offset", "end file")}
# Columns that neither label a region nor give the condition of a trial.
_REMARK = re.compile(r"(note|comment|remark)s?", re.IGNORECASE)
_OF_RAVEN = re.compile(
    r"channel|(begin|end) .*|.*\(.*\)|species code|scientific name", re.IGNORECASE
)
_PRESENT, _ABSENT = {"POS", "1", "1.0"}, {"NEG", "UNK", "0", "0.0"}
_PEOPLE = ("participant", "annotator", "worker", "user", "subject", "rater", "coder", "observer")
PARTICIPANT = [f"{who}{id}" for who in _PEOPLE for id in ("", " id", " name")]


def read_label_table(path: Path, more: Mapping[str, Sequence[str]] | None = None) -> LabelFile:
    """`more` gives the headings of further columns. Other columns keep their own, as text."""
    text = read_text(path)
    table = read_headerless(text, path)
    if table is None:
        table = parse_table(text, path, list(_TIMES), aliases=_TIMES)
    keys, headings = set(map(column_key, table.columns)), table.attrs["headings"]
    if column_key(headings.get("onset", "")) == "offset" and "infile" not in keys:
        raise NoColumn(path, _TIMES["onset"], headings.values())
    notes: list[str] = []
    from_detector = "birdnet" in path.name.casefold() or {"commonname", "confidence"} <= keys
    if from_detector and keys == {"onset", "offset", "label", "confidence"}:
        # For Audacity, BirdNET writes the scientific name before the common one.
        table["label"] = [label.split(", ", 1)[-1] for label in table["label"]]
    if {"name", "timeformat"} <= keys:  # Audition's Type is the kind of marker
        table = table.drop(columns=[c for c in table.columns if column_key(c) == "type"])
    if "beginpath" in keys and not more:  # unlike people's answers, the truth has one origin
        table = table.drop(columns=[c for c in table.columns if column_key(c) == "beginfile"])
    # Elsewhere, a column `view` or `channel` may well be a factor.
    from_raven = (
        column_key(headings.get("onset", "")) == "begintime" or {"selection", "view"} <= keys
    )
    wanted = {**(more or {}), **HEADINGS, **(_RAVEN if from_raven else {})}
    table, written = _with_columns(table, wanted)
    if from_detector and "commonname" in keys:  # BirdNET gives every row the band that it analysed
        table = table.drop(columns=BAND, errors="ignore")
    unused = [
        c for c in table.columns if _REMARK.fullmatch(c) or (from_raven and _OF_RAVEN.fullmatch(c))
    ]
    table = table.drop(columns=[column for column in unused if column not in _RAVEN])
    table = _with_labels(table, notes)
    table = with_bands(_with_times(table, notes), written, notes)
    if not from_raven:
        return LabelFile(path, table, notes, from_detector)
    # Raven lists a selection once for each view and channel.
    same = [c for c in ("selection", "stimulus", *REGION, *(more or ())) if c in table]
    if "low_hz" in table and "selection" not in table:
        same += BAND
    elif "low_hz" in table:  # the waveform's row may lack the band
        table = table.sort_values("low_hz", key=pd.isna, kind="stable")
    table = table.drop_duplicates(same).sort_index(kind="stable")
    table = _within_each_file(table, bool(keys & {"beginfile", "beginpath"}))
    if "end file" in table and "stimulus" in table:
        ends = zip(table["stimulus"], table["end file"], strict=True)
        table["end file"] = ["" if begin.endswith(end) else end for begin, end in ends]
    elif "end file" in table:
        del table["end file"]
    table = table.drop(columns=["selection", "view", "file offset"], errors="ignore")
    return LabelFile(path, table, notes, from_detector)


def _with_columns(
    table: pd.DataFrame, headings: Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with our names for its columns, and the heading that each of those had."""
    free = {column_key(column): column for column in reversed(table.columns)}
    timed = (table["onset"] != "").to_numpy()
    names = {}
    for name, spellings in headings.items():
        if keys := [key for key in map(column_key, spellings) if key in free]:
            filled = (key for key in keys if table[free[key]].to_numpy()[timed].any())
            names[free.pop(next(filled, keys[0]))] = name
    passed_over = [column for column in free.values() if column in names.values()]
    table = table.drop(columns=passed_over).rename(columns=names)
    if "stimulus" in table and (nameless := table["stimulus"] == "").any():
        if not nameless.all():
            raise fault(table, nameless.idxmax(), "the stimulus is empty.")
        table = table.drop(columns="stimulus")
    return table, {name: heading for heading, name in names.items()}


def _with_labels(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if "label" in table and table["label"].any():
        return table
    known = {*HEADINGS, *_RAVEN, *_TIMES, "proximity", "role", *map(column_key, PARTICIPANT)}
    others = {
        c: set(table[c]) - {""} for c in table.columns if {c, column_key(c)}.isdisjoint(known)
    }
    # OpenSoundscape and DCASE's bioacoustic task have a column a class; Q is any one class.
    classes = [c for c, seen in others.items() if seen and seen <= _PRESENT | _ABSENT]
    if classes and not {"selection", "participant"} & set(table):
        rest, present = table.drop(columns=classes), table[classes].isin(_PRESENT)
        found = [rest[present[c]].assign(label="" if c == "Q" else c) for c in classes]
        notes.append(f"A region has each class whose column says 1 or POS: {few(classes, 3)}.")
        unmarked = rest[~present.any(axis=1)].assign(onset="", offset="", label="")
        return pd.concat([*found, unmarked]).sort_index(kind="stable")
    # Raven's users name the annotation's column themselves. Its measurements are numbers.
    worded = [c for c, seen in others.items() if any(cell[0].isalpha() for cell in seen)]
    if "selection" in table and len(worded) == 1:
        notes.append(f"The labels were taken from the column “{worded[0]}”.")
        return table.drop(columns="label", errors="ignore").rename(columns={worded[0]: "label"})
    if worded:
        notes.append(f"No labels were taken from the column “{worded[0]}”.")
    return table.assign(label="")


def _with_times(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Times as checked seconds, and NaN in a row that says that nothing was marked."""
    heading = {name: column_key(table.attrs["headings"].get(name, name)) for name in _TIMES}
    is_length = heading["offset"] in map(column_key, _LENGTHS)
    cells = table[["onset", "label"] if is_length else ["onset", "offset", "label"]].to_numpy()
    marked = np.array([not MISSING.issuperset(map(str.casefold, row)) for row in cells], bool)
    marked &= (table["label"] != "nocall").to_numpy()  # BirdNET's row for an empty recording
    regions = table[marked]
    onset, offset = (
        numbers(regions, name, required=True) / (1000 if heading[name] in _IN_MILLISECONDS else 1)
        for name in _TIMES
    )
    if is_length:
        offset = (onset + offset).round(9)
        notes.append(f"Each region lasts for its “{table.attrs['headings']['offset']}”.")
    if (wrong := (onset < 0) | (offset < onset) | (offset > MAX_SECONDS)).any():
        at = int(wrong.argmax())
        raise fault(table, regions.index[at], bad_times(onset[at], offset[at]))
    if (blank := regions["label"] == "").any() and not blank.all():
        raise fault(table, blank.idxmax(), "the region has no label.")
    times = np.full((2, len(table)), np.nan)
    times[:, marked] = onset, offset
    return table.assign(onset=times[0], offset=times[1], label=table["label"].where(marked, ""))


def _within_each_file(table: pd.DataFrame, names_begin_file: bool) -> pd.DataFrame:
    """Raven's clock runs on from one file to the next. `File Offset` is the time within one."""
    marked = table["onset"].notna().to_numpy()
    if "file offset" in table and table["file offset"].any():
        within = np.full(len(table), np.nan)
        within[marked] = numbers(table[marked], "file offset", required=True)
        if (within < 0).any():
            raise fault(table, table.index[within < 0][0], "File Offset is below 0.")
        shift = table["onset"] - within
        if "stimulus" not in table and shift.max() - shift.min() > 0.01:
            raise fault(table, shift.idxmax(), "this is in another file. Add Raven's Begin File.")
        # File Offset has fewer decimals than Begin Time.
        shift = shift.where(shift.abs() > 0.001, 0)
        return table.assign(**{name: (table[name] - shift).round(9) for name in _TIMES})
    if names_begin_file and "stimulus" in table:
        files = table[marked].groupby("stimulus")["onset"].agg(["min", "max"]).sort_values("min")
        # Tables that were pasted together number their selections afresh.
        pasted = "selection" in table and table["selection"].duplicated().any()
        runs_on = (files["min"].to_numpy()[1:] > files["max"].to_numpy()[:-1]).all()
        if len(files) > 1 and runs_on and not pasted:
            raise fault(
                table,
                (table["stimulus"] == files.index[1]).idxmax(),
                "the times run on from one file to the next. In Raven, add the measurement "
                "File Offset, which is the time within each file.",
            )
    return table
