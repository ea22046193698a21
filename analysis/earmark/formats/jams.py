"""JAMS documents. They are read as plain JSON, since `jams` refuses Scaper's old namespace."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark.base import EarmarkError
from earmark.formats.regions import BAND, LOUDNESS, REGION, LabelFile, bad_band, check_times
from earmark.formats.tables import read_json

DETAILS = ["proximity", *LOUDNESS, *BAND]
PROVENANCE = ["provenance", "prelabel"]
"""What became of a pre-label. It is written, and not read."""
_NAMESPACES = {
    "scaper",
    "sound_event",
    "tag_open",
    "segment_open",
    "tag_audioset",
    "tag_urbansound",
}


def read_jams_labels(path: Path) -> LabelFile:
    """The reference annotation, else the first, without Scaper's background."""
    found = jams_annotations(read_json(path), path)
    if not found:
        raise EarmarkError(f"{path} holds no annotation of sound events.")
    chosen = next(filter(is_reference, found), found[0])
    rows = pd.DataFrame(jams_regions(chosen, path), columns=[*REGION, *DETAILS])
    guessed = len(found) > 1 and not is_reference(chosen)
    notes = ["No annotation is marked as the reference, so the first was read."] if guessed else []
    banded = rows["low_hz"].notna().any()
    rows = rows[[*REGION, *BAND] if banded else REGION]
    given = [seen.get("confidence") for seen in chosen["data"] if not _is_background(seen)]
    if any(confidence is not None for confidence in given):
        rows = rows.assign(confidence=["" if value is None else str(value) for value in given])
    return LabelFile(path, rows, notes)


def _is_background(seen: Mapping[str, Any]) -> bool:
    return isinstance(seen["value"], dict) and seen["value"].get("role") == "background"


def jams_annotations(document: Any, path: Path) -> list[dict[str, Any]]:
    """The annotations of sound events."""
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
            if _is_background(seen):
                continue
            onset = float(seen["time"])
            offset = onset + float(seen["duration"])
            check_times(onset, offset, path)
            get = value.get
            limited = get("eslr_l", get("smm1r"))
            label = str(value["label"])
            levels = get("snr"), get("eslr_f"), limited
            rows.append((onset, offset, label, get("proximity"), *levels, *_band(value, path)))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise EarmarkError(
            f"{path}: each observation needs a time, a duration and a label ({error!r})."
        ) from error
    return rows


def _band(value: Mapping[str, Any], path: Path) -> tuple[float, float]:
    if any(value.get(name) is None for name in BAND):
        return np.nan, np.nan
    low, high = (float(value[name]) for name in BAND)
    if not 0 <= low < high < np.inf:
        raise EarmarkError(f"{path}: {bad_band(low, high)}")
    return low, high


def jams_annotation(
    regions: Sequence[Mapping[str, Any]],
    source: str = "",
    annotator: Mapping[str, Any] | None = None,
    sandbox: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A `tag_open` annotation. Its values are labels, so other details go in the sandbox."""
    regions = sorted(regions, key=lambda region: region["onset"])
    details = [
        {k: r[k] for k in (*DETAILS, *PROVENANCE) if r.get(k) not in (None, "") and r[k] == r[k]}
        for r in regions
    ]
    for own, region in zip(details, regions, strict=True):
        own |= {"answers": region["answers"]} if region.get("answers") else {}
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


def jams_text(
    annotations: list[dict[str, Any]],
    duration: float | None,
    title: str = "",
    sandbox: Mapping[str, Any] | None = None,
) -> str:
    if duration is None or np.isnan(duration):
        ends = (o["time"] + o["duration"] for a in annotations for o in a["data"])
        duration = max(ends, default=0.0)
    document = {
        "file_metadata": {"title": title, "duration": duration, "jams_version": "0.3.5"},
        "annotations": [{**a, "time": 0, "duration": duration} for a in annotations],
        "sandbox": dict(sandbox or {}),
    }
    return json.dumps(document, allow_nan=False)
