"""Lays a study's steps and one person's plan out as a sequence of screens."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from earmark.collect.frozen import Frozen
from earmark.collect.models import Participant
from earmark.design import StudyFile
from earmark.design.counterbalancing import Levels, Plan, block_of
from earmark.design.steps import (
    Consent,
    Instructions,
    OptionalStep,
    Practice,
    Step,
    Task,
)
from earmark.tasks.base import Trial


class Screen(NamedTuple):
    """One screen of a person's flow."""

    kind: str
    step: Any
    step_name: str
    levels: Levels
    block: int | None
    start: int  # the cursor at which this step began: another try goes back to it
    role: str = ""
    stimulus: str = ""
    position: int = 0  # among the person's main trials, from 1
    number: int = 0  # what the person sees: "3 of 10"
    of: int = 0


def screens_before_place(design: StudyFile) -> int:
    """Reading and declining a consent form take no place."""
    for index, step in enumerate(design.steps):
        if isinstance(step, Consent):
            return index + 1
        if not isinstance(step, Instructions) or step.when:
            break
    return 0


def _occurrences(design: StudyFile, plan: Plan) -> Iterator[tuple[list[Step], Levels, int | None]]:
    """Each step that is for this person, with any tasks that follow it trial by trial."""
    for steps, repeats in design.runs:
        for block in range(1, len(plan["blocks"]) + 1) if repeats else [None]:
            levels = plan["cell"] | block_of(plan, block)["levels"]
            groups: list[list[Step]] = []
            for step in steps:
                if isinstance(step, OptionalStep) and not step.applies(levels):
                    continue
                if (
                    groups
                    and isinstance(groups[-1][0], Task)
                    and getattr(step, "after_each", False)
                ):
                    groups[-1].append(step)
                else:
                    groups.append([step])
            yield from ((group, levels, block) for group in groups)


def lay_out(
    design: StudyFile, plan: Plan, seed: int, extras: Mapping[str, Sequence[str]]
) -> list[Screen]:
    """`extras` has the stimuli for `practice` and for `check` trials."""
    screens: list[Screen] = []
    used, positions = Counter[str](), itertools.count(1)

    def extra(role: str) -> str:
        used[role] += 1
        return extras[role][(used[role] - 1) % len(extras[role])]

    for steps, levels, block in _occurrences(design, plan):
        names = [design.step_names[id(step)] for step in steps]
        step, start = steps[0], len(screens)
        first = Screen(step.kind, step, names[0], levels, block, start)
        if isinstance(step, Practice):
            task = design.task_at(first.step_name, levels)
            for number in range(1, step.trials + 1):
                trial = first._replace(kind=task.kind, role="practice", stimulus=extra("practice"))
                screens.append(trial._replace(number=number, of=step.trials))
                if step.feedback and task.has_feedback:
                    screens.append(screens[-1]._replace(kind="feedback"))
        elif isinstance(step, Task):
            trials = [("main", stimulus) for stimulus in block_of(plan, block)["stimuli"]]
            for check in range(design.task_at(first.step_name, levels).checks):
                at = random.Random(f"{seed} {block} {check}").randint(1, len(trials))
                trials.insert(at, ("check", ""))
            for number, (role, key) in enumerate(trials, 1):
                stimulus = key or extra(role)
                for own, name in zip(steps, names, strict=True):
                    position = next(positions) if role == "main" else 0
                    where = (role, stimulus, position, number, len(trials))
                    screens.append(Screen(own.kind, own, name, levels, block, start, *where))
        else:
            screens.append(first)
    return screens


@lru_cache(maxsize=1024)
def _remembered(study: Frozen, plan: bytes, seed: int) -> Sequence[Screen]:
    return lay_out(study.design, from_json(plan), seed, study.about["extras"])


@dataclass
class Visit:
    """A person in their study."""

    study: Frozen
    person: Participant
    browser: int = 0  # see `browsers`

    def __post_init__(self) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        plan = self.person.plan or self.study.sample_plan
        self.screens = _remembered(self.study, to_json(plan), self.person.seed)

    @property
    def latest_screen(self) -> Screen:
        """The one that the person is on, or the last if they have finished."""
        return self.screens[min(self.person.cursor, len(self.screens) - 1)]

    def trial(self, screen: Screen) -> Trial[Any]:
        stimulus = self.study.stimulus(screen.stimulus)
        return self.study.trial(
            self.person, screen.step_name, screen.block, stimulus, self.person.turn
        )
