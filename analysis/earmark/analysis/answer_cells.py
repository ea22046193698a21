"""An answer about a region as a cell of `annotations`: text, or a JSON list of several choices."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from earmark.base import EarmarkError


def as_cell(answer: object) -> str:
    return json.dumps(answer, ensure_ascii=False) if isinstance(answer, list) else str(answer)


def from_cell(cell: str, question: Mapping[str, Any]) -> Any:
    if question["type"] in ("single", "text"):
        return cell
    try:
        return json.loads(cell)
    except ValueError:
        wanted = "a JSON list" if question["type"] == "multiple" else "a number"
        raise EarmarkError(
            f"The answer {cell[:40]!r} to {question['id']} is not {wanted}."
        ) from None


def answers_in(row: Mapping[str, Any], questions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """By id, those of a region's answers that are not blank."""
    return {q["id"]: from_cell(row[q["id"]], q) for q in questions if row.get(q["id"])}
