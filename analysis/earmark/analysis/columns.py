"""The columns of each table."""

import math
from typing import Any

from earmark.analysis.tag_answers import TRUE_LABELS

FORMAT_VERSION = 1
ASIDE = "practice_and_checks"
"""An export's folder for the rows and audio of practice and check scenes."""

NEEDED = object()
TEXT, NUMBER = ("text", ""), ("number", math.nan)
KEY, TIME = ("text", NEEDED), ("number", NEEDED)
ROLE, ATTEMPT = ("text", "main"), ("whole", 1)

SCHEMA: dict[str, dict[str, tuple[str, Any]]] = {
    "stimuli": {
        "stimulus": KEY, "role": ROLE, "duration": NUMBER, "polyphony": NUMBER, "gini": NUMBER,
    },
    "events": {
        "stimulus": KEY, "event": ("whole", -1), "onset": TIME, "offset": TIME, "label": KEY,
        "snr": NUMBER, "eslr_f": NUMBER, "eslr_l": NUMBER, "low_hz": NUMBER, "high_hz": NUMBER,
    },
    "participants": {
        "participant": KEY, "status": ("text", "completed"), "reason": TEXT, "step": TEXT,
        "origin": ("text", "person"), "order": TEXT, "seconds": NUMBER,
    },
    "trials": {
        "participant": KEY, "position": ("whole", -1), "stimulus": KEY, "seconds": NUMBER,
        "role": ROLE, "attempt": ATTEMPT, "block": ("whole", 1), "task_type": ("text", "annotate"),
        "target": TEXT, "heard": NUMBER, "timed_out": ("flag", False), "labels": TEXT,
        "score": NUMBER,
    },
    "annotations": {
        "participant": KEY, "stimulus": KEY, "position": ("whole", -1), "role": ROLE,
        "attempt": ATTEMPT, "onset": TIME, "offset": TIME, "label": KEY, "proximity": TEXT,
        "origin": ("text", "person"), "at": NUMBER, "low_hz": NUMBER, "high_hz": NUMBER,
    },
    "answers": {"participant": KEY, "question": KEY, "value": KEY, "block": NUMBER},
    "interactions": {
        "participant": KEY, "step": TEXT, "position": NUMBER, "role": TEXT, "stimulus": TEXT,
        "t": NUMBER, "type": KEY, "start": NUMBER, "end": NUMBER, "detail": TEXT,
    },
    "screenings": {
        "participant": KEY, "test": TEXT, "attempt": ATTEMPT, "correct": NUMBER, "total": NUMBER,
        "passed": ("flag", False),
    },
    "calibrations": {
        "participant": KEY, "item": TEXT, "label": TEXT, "level": NUMBER, "proximity": TEXT,
    },
}  # fmt: skip
"""Table -> column -> (kind, the value where it is absent)."""

OF_TASK = ("labels", "score", "flags")
"""The columns of trials that a task fills. A factor of such a name gets another column."""

RESERVED = {
    *(
        column
        for name in ("stimuli", "participants", "trials", "answers")
        for column in SCHEMA[name]
        if column not in OF_TASK
    ),
    *("onset", "offset", "label", "proximity", "eslr_f", "eslr_l", "log_seconds", "source_id"),
    *("service", "worker_id", "code", "consent_version", "sha256", "suggestions"),
    TRUE_LABELS,
    *("near", "people", "precision", "recall", "trial", "trials"),
}
"""Columns that stand beside the factors in some table, so that no factor can have their name."""


def factor_column(factor: str) -> str:
    return f"{factor}_level" if factor in OF_TASK else factor
