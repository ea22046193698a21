"""The settings of the `search` step."""

from typing import Annotated, Literal

from earmark.design.section import Keyword, Text, fault, fold, unknown
from earmark.design.steps import Changes, Factors, Task

INTERFACES: dict[str, Changes] = {
    "manual": {"suggestions": "none"},
    "interactive": {"suggestions": "earmark"},
    "ised": {"suggestions": "ised"},
}


class SearchSettings(Task):
    kind = "search"
    unused = frozenset({"checks", "labels", "after_each"})
    has_stimuli_by_task = True
    has_practice_score = False

    target: Text = ""
    suggestions: Annotated[Literal["none", "earmark", "ised"], Keyword] = "earmark"

    @classmethod
    def level_of(cls, factor: str, word: object) -> Changes | None:
        if factor != "interface":
            return {"target": word} if factor == "task" else None
        if fold(word) not in INTERFACES:
            raise fault(unknown("interface", word, INTERFACES), factor)
        return INTERFACES[fold(word)]

    def asked_labels(self, offered: list[str]) -> list[str]:
        return [self.target]

    def objection_to(self, factors: Factors) -> str | None:
        aimed = {
            name: [isinstance(level, dict) and "target" in level for level in levels.values()]
            for name, levels in factors.items()
        }
        if not all(aimed.pop("task", [False])):
            return "a search needs a `task` factor: `task: [knock]`, say."
        if self.target or any(map(any, aimed.values())):
            return "only the `task` factor can set a search's `target`."
        return None
