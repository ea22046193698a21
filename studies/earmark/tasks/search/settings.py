"""The settings of the `search` step."""

from typing import Annotated, Literal

from earmark.design.section import Keyword, Text, fault, fold, unknown
from earmark.design.steps import Changes, Factors, Task
from earmark.tasks.search.switches import REMEDIES, Switches

INTERFACES: dict[str, Changes] = {
    "manual": {"suggestions": "none"},
    "interactive": {"suggestions": "earmark"},
    "ised": {"suggestions": "ised", "screen": "ised"},
}


class SearchSettings(Task):
    kind = "search"
    unused = frozenset({"checks", "labels", "after_each", "plays", "slowdown"})
    has_stimuli_by_task = True
    has_practice_score = False

    target: Text = ""
    suggestions: Annotated[Literal["none", "earmark", "ised"], Keyword] = "earmark"
    screen: Annotated[Literal["earmark", "ised"], Keyword] = "earmark"
    # Each follows `screen` unless it is set, whichever factor sets the two.
    confidence: bool | None = None
    estimate: bool | None = None
    stop_advice: bool | None = None
    context: bool | None = None
    fitted_edges: bool | None = None
    play_all: bool | None = None

    @property
    def switches(self) -> Switches:
        usual = self.screen == "earmark"
        defaults = dict.fromkeys(REMEDIES, usual)
        defaults["fitted_edges"] &= self.suggestions != "ised"
        given = {name: value for name, value in self if name in REMEDIES and value is not None}
        return Switches(plays_on=usual, **defaults | given)

    @property
    def remedies(self) -> list[str]:
        """Those that are on, and apply."""
        switches = self.switches
        apply = ("context",) if self.suggestions == "none" else REMEDIES
        return [name for name in apply if getattr(switches, name)]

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
        return self._idle_switch(factors)

    def _idle_switch(self, factors: Factors) -> str | None:
        """Objects to a switch of the suggestions that is set only where there are none."""
        for name in (name for name in REMEDIES if name != "context"):
            conditions = {(self.suggestions, getattr(self, name))}
            for levels in factors.values():
                changes = [own if isinstance(own, dict) else {} for own in levels.values()]
                conditions = {
                    (own.get("suggestions", method), own.get(name, switch))
                    for method, switch in conditions
                    for own in changes
                }
            if {method for method, switch in conditions if switch is not None} == {"none"}:
                return f"`{name}` does not apply to a search with no suggestions."
        return None
