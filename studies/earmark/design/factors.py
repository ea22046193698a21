"""Factors, and what each of their levels stands for.

A level is a distribution that shapes stimuli, a set of changes to a task's settings, or a word.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

from earmark.design.section import Text, fault, fold, unknown
from earmark.design.steps import Changes, Factors, Task
from earmark.design.stimuli import STIMULUS_FACTORS
from earmark.design.task_questions import from_file

MAX_LEVELS = 100
# Version 1 let these two factors hold these settings, and passed over any that did not apply.
VERSION_1 = {
    "interface": {"suggestions", "aids"},
    "task": {"target", "prompt", "labels", "proximity"},
}


@dataclass(frozen=True)
class StimulusCell:
    levels: dict[str, str]
    values: dict[str, Any]


def read_factors(
    given: Mapping[str, Any], tasks: Sequence[Task], context: Mapping[str, Any] | None
) -> Factors:
    """With no `context` they are a resolved design's, where each change names its setting."""
    settings = {name for task in tasks for name in task.settable()} if context else set()
    is_version_1 = bool(context and context.get("version_1"))
    if is_version_1:
        settings &= {"visualization"}
    factors = {}
    for written, levels in given.items():
        is_ours = fold(written) in {*STIMULUS_FACTORS, *VERSION_1, *settings}
        factor = fold(written) if is_ours and context else written
        named = _named(factor, levels)
        if "questions" in settings:
            named = [
                (at, name, _with_questions(factor, at, value, context)) for at, name, value in named
            ]
        if factor in STIMULUS_FACTORS:
            meanings = _each(STIMULUS_FACTORS[factor], factor, named)
        elif is_version_1 and factor in VERSION_1:
            meanings = [_as_version_1(factor, value, tasks[0]) for _, _, value in named]
        elif factor in settings and not _is_a_namesake(factor, named, tasks):
            meanings = [_checked({factor: value}, tasks, (factor, at)) for at, _, value in named]
        elif any(_changes(factor, value, tasks) is not None for _, _, value in named):
            meanings = [_bundle(factor, at, value, tasks, context) for at, _, value in named]
        else:
            meanings = _each(TypeAdapter(Text), factor, named)
        factors[factor] = _by_name(factor, named, meanings)
    return factors


Named = list[tuple[int | str, str, Any]]
"""Each level's place in the file, its name and its value."""


def _named(factor: str, given: object) -> Named:
    if isinstance(given, dict):
        named: Named = [(name, name, value) for name, value in given.items()]
    elif isinstance(given, list):
        named = [(at, _name_of(value), value) for at, value in enumerate(given)]
        for at in (at for at, value in enumerate(given) if isinstance(value, dict)):
            raise fault("name each level, as `name: {…}`, with no `-` before it.", factor, at)
    else:
        raise fault("list the levels, as `[a, b]` or `{low: 1, high: 3}`.", factor)
    if not 1 <= len(named) <= MAX_LEVELS:
        raise fault(f"give from 1 to {MAX_LEVELS} levels.", factor)
    return named


def _with_questions(factor: str, at: int | str, value: Any, context: Any) -> Any:
    """A level is laid over a task's settings without the study's files, so they are read now."""
    if isinstance(value, dict):
        return {
            key: _with_questions(factor, at, item, context) if fold(key) == "questions" else item
            for key, item in value.items()
        }
    try:
        return from_file(value, context)
    except ValueError as error:
        raise fault(str(error), factor, at) from None


def _name_of(value: object) -> str:
    return "-".join(map(str, value)) if isinstance(value, list) else str(value)


def _by_name(factor: str, named: Named, meanings: list[Any]) -> dict[str, Any]:
    levels = {}
    for (at, name, value), meaning in zip(named, meanings, strict=True):
        if isinstance(at, int) and isinstance(meaning, dict) and factor in meaning:
            # A setting's value names its level, as the setting spells it.
            read = meaning[factor]
            name = read if isinstance(read, str) else {None: "none"}.get(value) or name.lower()
        if name in levels or not 0 < len(name.strip()) <= 60:
            raise fault("each level needs a name of its own, up to 60 characters.", factor, at)
        levels[name] = meaning
    return levels


def _each(adapter: TypeAdapter[Any], factor: str, named: Named) -> list[Any]:
    meanings = []
    for at, _, value in named:
        try:
            meanings.append(adapter.validate_python(value))
        except ValidationError as error:
            raise relocated(error, factor, at) from None
    return meanings


def relocated(error: ValidationError, *at: str | int) -> PydanticCustomError:
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return fault(message, *at, *first["loc"], *first.get("ctx", {}).get("at", ()))


def _changes(factor: str, value: object, tasks: Sequence[Task]) -> Changes | None:
    if isinstance(value, dict | None):
        return {fold(name): setting for name, setting in (value or {}).items()}
    return next(filter(None, (task.level_of(factor, value) for task in tasks)), None)


def _bundle(
    factor: str, at: int | str, value: object, tasks: Sequence[Task], context: object
) -> Changes:
    if (changes := _changes(factor, value, tasks)) is None:
        raise fault(f"give this level's settings, as `{value}: {{…}}`.", factor, at)
    return _checked(changes, tasks, (factor, at)) if context else changes


def _checked(changes: Changes, tasks: Sequence[Task], at: tuple[str, int | str]) -> Changes:
    """The changes, with keywords as the settings spell them. Each must apply to some task."""
    factor, level = at
    if isinstance(level, str):
        tasks = [task for task in tasks if task.when.get(factor, level) == level] or tasks
    allowed = sorted({name for task in tasks for name in task.settable()})
    for name in changes.keys() - set(allowed):
        kinds = " or ".join(dict.fromkeys(f"`{task.kind}`" for task in tasks))
        raise fault(unknown(f"{kinds} setting", name, allowed), *at, name)
    spelt = dict(changes)
    for task in tasks:
        try:
            changed = task.changed(changes)
        except ValidationError as error:
            raise relocated(error, *at) from None
        spelt |= {name: value for name, value in changed if name in changes and type(value) is str}
    return spelt


def _is_a_namesake(factor: str, named: Named, tasks: Sequence[Task]) -> bool:
    """Whether words that no such setting takes stand for a column or a `when` of the same name."""
    for at, _, value in named:
        try:
            _checked({factor: value}, tasks, (factor, at))
        except PydanticCustomError:
            if isinstance(value, str):
                continue
        return False
    return factor != "visualization"


def _as_version_1(factor: str, value: object, task: Task) -> Changes:
    given = _changes(factor, value, [task]) or {}
    names = given.keys() & VERSION_1[factor] & task.settable()
    changes = {name: given[name] for name in sorted(names) if given[name] is not None}
    # A level's aids stood in for the step's, and were not laid over them.
    plain = type(task)().changed(changes).model_dump(mode="json")
    return {name: plain[name] for name in changes}
