"""One recording's regions as JAMS, Audacity labels, DCASE tab files, Raven tables and CSV."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.dataset import MAX_SECONDS
from earmark.base import EarmarkError
from earmark.formats.tables import fault, numbers, read_table, read_text, rows_text, table_text

SUFFIXES = {
    "jams": ".jams",
    "audacity": ".txt",
    "dcase": ".tsv",
    "raven": ".selections.txt",
    "csv": ".csv",
}
"""Format -> the usual end of its file's name."""

ALIASES = {
    "onset": ["start", "start time", "begin time", "begin", "event onset", "onset time", "from"],
    "offset": ["end", "end time", "stop", "stop time", "event offset", "offset time", "to"],
    "label": ["event label", "class", "annotation", "species", "tag", "category", "sound", "type"],
    "stimulus": ["filename", "file", "recording", "audio", "clip", "scene", "begin file"],
}
REGION = ["onset", "offset", "label"]
DETAILS = ["proximity", "snr", "eslr_f", "eslr_l"]
Regions = pd.DataFrame | Iterable[tuple[float, float, str]]

_LAYOUTS = [REGION, ["stimulus", *REGION]]
_DCASE = ["filename", "onset", "offset", "event_label"]
_RAVEN = [
    "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)",
    "High Freq (Hz)", "Annotation",
]  # fmt: skip
_NAMESPACES = {
    "scaper",
    "sound_event",
    "tag_open",
    "segment_open",
    "tag_audioset",
    "tag_urbansound",
}


def read_labels(path: Path | str, *, default_label: str | None = None) -> pd.DataFrame:
    """The `onset`, `offset` and `label` of a label file in any of the formats.

    A table that names recordings also gives `stimulus`. A JAMS file gives its reference
    annotation, else its first, without Scaper's background. A region with no label takes
    `default_label`, or is an error.
    """
    path = Path(path)
    if path.suffix.lower() == ".jams":
        found = jams_annotations(read_json(path), path)
        if not found:
            raise EarmarkError(f"{path} holds no annotation of sound events.")
        chosen = next(filter(is_reference, found), found[0])
        return pd.DataFrame(jams_regions(chosen, path), columns=[*REGION, *DETAILS])[REGION]
    table = read_table(path, REGION[:2], ["label", "stimulus", "selection"], ALIASES, _LAYOUTS)
    # Audacity puts a label's frequencies on a second line; Raven lists a selection once a view.
    table = table[table["onset"] != "\\"]
    if "selection" in table:
        table = table.drop_duplicates(["selection", "onset", "offset"])
    regions = table_regions(table, default_label)
    return regions[[c for c in ("stimulus", *REGION) if c in regions]].reset_index(drop=True)


def table_regions(table: pd.DataFrame, default_label: str | None = None) -> pd.DataFrame:
    """The rows of a `read_table` table that are regions, with checked times."""
    table = table if "label" in table else table.assign(label="")
    table = table[(table[REGION] != "").any(axis=1)]
    onset, offset = (numbers(table, column, required=True) for column in REGION[:2])
    wrong = (onset < 0) | (offset < onset) | (offset > MAX_SECONDS)
    if wrong.any():
        at = int(wrong.argmax())
        raise fault(table, table.index[at], _bad_times(onset[at], offset[at]))
    blank = (table["label"] == "").to_numpy()
    if default_label is None and blank.any():
        raise fault(table, table.index[int(blank.argmax())], "the region has no label.")
    label = np.where(blank, default_label or "", table["label"])
    return table.assign(onset=onset, offset=offset, label=label)


def _bad_times(onset: float, offset: float) -> str:
    return f"a region from {onset:g} to {offset:g}. Give seconds from 0, with the start first."


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise EarmarkError(f"{path} is not valid JSON: {error}.") from error


def jams_annotations(document: Any, path: Path) -> list[dict[str, Any]]:
    """The annotations of sound events. The `jams` library refuses Scaper's old namespace."""
    try:
        return [a for a in document["annotations"] if a["namespace"] in _NAMESPACES]
    except (KeyError, TypeError) as error:
        raise EarmarkError(f"{path} is not JAMS: it has no list of annotations.") from error


def is_reference(annotation: Mapping[str, Any]) -> bool:
    source = (annotation.get("annotation_metadata") or {}).get("data_source") or ""
    return (
        annotation["namespace"] == "scaper"
        or "scaper" in (annotation.get("sandbox") or {})
        or str(source).casefold() in {"truth", "ground truth", "reference"}
    )


def jams_regions(annotation: Mapping[str, Any], path: Path) -> list[tuple[Any, ...]]:
    """Rows of REGION + DETAILS."""
    rows = []
    try:
        details = (annotation.get("sandbox") or {}).get("regions")
        for index, seen in enumerate(annotation["data"]):
            value = seen["value"]
            if not isinstance(value, dict):
                value = {"label": value, **(details[index] if details else {})}
            if value.get("role") == "background":
                continue
            onset = float(seen["time"])
            offset = onset + float(seen["duration"])
            if not 0 <= onset <= offset <= MAX_SECONDS:
                raise EarmarkError(f"{path}: {_bad_times(onset, offset)}")
            get = value.get
            limited = get("eslr_l", get("smm1r"))
            label = str(value["label"])
            rows.append(
                (onset, offset, label, get("proximity"), get("snr"), get("eslr_f"), limited)
            )
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise EarmarkError(
            f"{path}: each observation needs a time, a duration and a label ({error!r})."
        ) from error
    return rows


def jams_annotation(
    regions: Sequence[Mapping[str, Any]],
    source: str = "",
    annotator: Mapping[str, Any] | None = None,
    sandbox: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A `tag_open` annotation. Its values are labels, so other details go in the sandbox."""
    regions = sorted(regions, key=lambda region: region["onset"])
    details = [{k: r[k] for k in DETAILS if r.get(k, "") != "" and r[k] == r[k]} for r in regions]
    return {
        "namespace": "tag_open",
        "annotation_metadata": {
            "annotation_tools": "Earmark",
            "data_source": source,
            "annotator": dict(annotator or {}),
        },
        "data": [
            {
                "time": r["onset"],
                "duration": r["offset"] - r["onset"],
                "value": r["label"],
                "confidence": None,
            }
            for r in regions
        ],
        "sandbox": {**(sandbox or {}), **({"regions": details} if any(details) else {})},
    }


def jams_text(annotations: list[dict[str, Any]], duration: float | None, title: str = "") -> str:
    if duration is None or np.isnan(duration):
        ends = (o["time"] + o["duration"] for a in annotations for o in a["data"])
        duration = max(ends, default=0.0)
    document = {
        "file_metadata": {"title": title, "duration": duration, "jams_version": "0.3.5"},
        "annotations": [{**a, "time": 0, "duration": duration} for a in annotations],
        "sandbox": {},
    }
    return json.dumps(document, allow_nan=False)


def format_labels(
    regions: Regions, format: str, *, duration: float | None = None, recording: str = ""
) -> str:
    """The text of a label file. `recording` is the audio file's name."""
    if format in ("jams", "csv"):
        table = regions
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(list(table), columns=REGION)
        table = table.astype({"onset": float, "offset": float}).sort_values("onset", kind="stable")
        if format == "csv":
            return table_text(table)
        records: Any = table.to_dict("records")
        return jams_text([jams_annotation(records)], duration, recording)
    # An export has a file for every trial, and a DataFrame for each would take most of its time.
    given = regions[REGION].to_numpy() if isinstance(regions, pd.DataFrame) else regions
    # Audacity and Raven know no quoting, so a label must stay on its line and in its cell.
    rows = [(float(a), float(b), " ".join(str(label).split())) for a, b, label in given]
    rows.sort(key=lambda row: row[0])
    if format == "audacity":
        return "".join(f"{a:.6f}\t{b:.6f}\t{label}\n" for a, b, label in rows)
    if format == "dcase":
        return rows_text([_DCASE, *((recording, *row) for row in rows)], "\t")
    if format == "raven":
        selections = (
            (number, "Spectrogram 1", 1, a, b, 0.0, 22050.0, label)
            for number, (a, b, label) in enumerate(rows, 1)
        )
        return rows_text([_RAVEN, *selections], "\t")
    raise EarmarkError(f"There is no label format {format!r}. Use one of: {', '.join(SUFFIXES)}.")


def write_labels(
    regions: Regions,
    path: Path | str,
    format: str,
    *,
    duration: float | None = None,
    recording: str = "",
) -> None:
    text = format_labels(regions, format, duration=duration, recording=recording)
    Path(path).write_bytes(text.encode(errors="replace"))
