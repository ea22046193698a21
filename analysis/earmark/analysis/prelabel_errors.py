"""Errors in pre-labels, and whether an answer still has them. Nothing heavy is imported."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

MISS, FALSE_ALARM, SHIFT = "miss", "false_alarm", "shift"
ERRORS = {MISS: "misses", FALSE_ALARM: "false alarms", SHIFT: "shifts"}

Region = Mapping[str, Any]


def error_of(kind: str, prelabel: Region | None, truth: Region | None) -> dict[str, Any]:
    """A miss has no pre-label, and a false alarm no true event."""
    prelabel, truth = prelabel or {}, truth or {}
    return {
        "error": kind,
        "label": (prelabel or truth)["label"],
        **{name: prelabel.get(name) for name in ("prelabel", "onset", "offset")},
        **{f"true_{name}": truth.get(name) for name in ("onset", "offset")},
    }


def overlap(a: Region, b: Region) -> float:
    """Seconds in common, or less than 0 by the gap. Regions of two labels never meet."""
    if a["label"] != b["label"]:
        return -math.inf
    return float(min(a["offset"], b["offset"]) - max(a["onset"], b["onset"]))


def distance(a: Region, b: Region) -> float:
    return float(abs(a["onset"] - b["onset"]) + abs(a["offset"] - b["offset"]))


def _is_about(region: Region, span: Region, truth: Sequence[Region]) -> bool:
    """Whether it overlaps `span`, and no other true event that it overlaps has nearer edges."""
    if overlap(region, span) <= 0:
        return False
    rivals = [distance(region, event) for event in truth if overlap(region, event) > 0]
    # `span` has its times to the millisecond.
    return distance(region, span) <= min(rivals, default=math.inf) + 2e-3


def survived(error: Region, regions: Sequence[Region], truth: Sequence[Region]) -> bool:
    """Whether these final regions have the error, be it kept from a pre-label or made afresh.

    So the same rule tells how often people who had no pre-labels made the same error.
    """
    label = {"label": error["label"]}
    shown = label | {"onset": error["onset"], "offset": error["offset"]}
    true = label | {"onset": error["true_onset"], "offset": error["true_offset"]}
    if error["error"] == MISS:
        # A pre-label that was left as it was stands for some other event.
        own = (region for region in regions if region.get("provenance") != "kept")
        return not any(_is_about(region, true, truth) for region in own)
    heirs = [r for r in regions if error["prelabel"] and r.get("prelabel") == error["prelabel"]]
    others = [region for region in regions if region.get("provenance") in (None, "", "new")]
    if error["error"] == FALSE_ALARM:
        there = heirs + [region for region in others if overlap(region, shown) > 0]
        return any(all(overlap(region, event) <= 0 for event in truth) for region in there)
    there = heirs or [region for region in others if _is_about(region, shown, truth)]
    return any(distance(region, shown) <= distance(region, true) for region in there)
