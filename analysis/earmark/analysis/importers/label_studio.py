"""Label Studio's JSON and JSON-MIN exports of an audio project."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from earmark.analysis.importers.assemble import Imported, proximity_of, recording_name
from earmark.analysis.labelfiles import REGION, read_json
from earmark.audio.decode import SUFFIXES
from earmark.base import EarmarkError


def read_label_studio(path: Path) -> Imported:
    tasks = read_json(path)
    found = Imported(pd.DataFrame(), pd.DataFrame())
    latest: dict[tuple[str, str], tuple[Any, list[Any]]] = {}
    sources: dict[str, str] = {}
    events = []
    try:
        for task in [tasks] if isinstance(tasks, dict) else tasks:
            stimulus, source = _recording(task.get("data", task))
            if sources.setdefault(stimulus, source) != source:
                raise EarmarkError(f"{path}: {sources[stimulus]} and {source} share one name.")
            for annotation in _annotations(task):
                rows = _regions(annotation["result"])
                for result in annotation["result"]:
                    if result.get("original_length"):
                        found.durations[stimulus] = float(result["original_length"])
                if annotation.get("ground_truth") and stimulus not in found.with_truth:
                    found.with_truth.add(stimulus)
                    events += [(stimulus, *row[:3]) for row in rows]
                elif not annotation.get("ground_truth"):
                    person = annotation["completed_by"]
                    person = person["id"] if isinstance(person, dict) else person
                    if (str(person), stimulus) in latest:
                        found.info["notes"] = [
                            "Of one person's repeated answers, the last is used."
                        ]
                    latest[str(person), stimulus] = (annotation.get("lead_time"), rows)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EarmarkError(
            f"{path} is not a Label Studio export of audio regions ({error!r})."
        ) from error
    trials = [(*key, seconds) for key, (seconds, _) in latest.items()]
    regions = [(trial, *row) for trial, (_, rows) in enumerate(latest.values()) for row in rows]
    found.trials = pd.DataFrame(trials, columns=["participant", "stimulus", "seconds"])
    found.regions = pd.DataFrame(regions, columns=["trial", *REGION, "proximity"])
    found.events = pd.DataFrame(events, columns=["stimulus", *REGION])
    return found


def _recording(data: dict[str, Any]) -> tuple[str, str]:
    links = [unquote(value) for value in data.values() if isinstance(value, str)]
    parts = [part for link in links for part in re.split(r"[?&#]", link)]
    source = next((part for part in parts if Path(part).suffix.lower() in SUFFIXES), None)
    source = source or str(data["audio"])
    name = re.split(r"[/=]", source)[-1]
    # An upload's name gains eight hexadecimal digits.
    return recording_name(
        re.sub(r"^[0-9a-f]{8}-", "", name) if "upload" in source else name
    ), source


def _annotations(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "annotations" in task:
        kept = [a for a in task["annotations"] if not a.get("was_cancelled")]
        yield from sorted(kept, key=lambda annotation: annotation.get("updated_at") or "")
    elif task["annotator"] not in (None, ""):
        lists = [value for value in task.values() if isinstance(value, list)]
        values = [value for values in lists for value in values if isinstance(value, dict)]
        result = [{"value": v, "original_length": v.get("original_length")} for v in values]
        yield task | {"completed_by": task["annotator"], "result": result}


def _regions(results: list[dict[str, Any]]) -> list[tuple[float, float, str, str]]:
    """A choice made for one region is a second result with that region's id."""
    proximity = {
        result["id"]: meant
        for result in results
        for choice in result.get("value", {}).get("choices", [])
        if "id" in result and (meant := proximity_of(choice))
    }
    return [
        (float(value["start"]), float(value["end"]), label, proximity.get(result.get("id"), ""))
        for result in results
        if "start" in (value := result.get("value", {})) and "labels" in value
        for label in value["labels"] or ["unlabelled"]
    ]
