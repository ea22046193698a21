"""Lays a study's steps and one person's plan out as a sequence of screens."""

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
    EachBlock,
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


def _occurrences(design: StudyFile, plan: Plan) -> Iterator[tuple[Step, int | None]]:
    for step in design.steps:
        if isinstance(step, EachBlock | Task):
            for block in range(1, len(plan["blocks"]) + 1):
                yield from ((inner, block) for inner in getattr(step, "steps", [step]))
        else:
            yield step, None


def lay_out(
    design: StudyFile, plan: Plan, seed: int, extras: Mapping[str, Sequence[str]]
) -> list[Screen]:
    """`extras` has the stimuli for `practice` and for `check` trials."""
    names = design.step_names
    screens: list[Screen] = []
    used = Counter[str]()

    def add_trial(first: Screen, role: str, stimulus: str, number: int, of: int) -> None:
        used[role] += 1
        stimulus = stimulus or extras[role][(used[role] - 1) % len(extras[role])]
        position = used[role] if role == "main" else 0
        trial = first._replace(kind=design.task.kind, role=role, stimulus=stimulus)
        screens.append(trial._replace(position=position, number=number, of=of))

    for step, block in _occurrences(design, plan):
        part = block_of(plan, block)
        levels = plan["cell"] | part["levels"]
        if isinstance(step, OptionalStep) and not step.when.items() <= levels.items():
            continue
        first = Screen(step.kind, step, names[id(step)], levels, block, len(screens))
        if isinstance(step, Practice):
            for number in range(1, step.trials + 1):
                add_trial(first, "practice", "", number, step.trials)
                if step.feedback and design.task.has_feedback:
                    screens.append(screens[-1]._replace(kind="feedback"))
        elif isinstance(step, Task):
            trials = [("main", stimulus) for stimulus in part["stimuli"]]
            for check in range(step.checks):
                at = random.Random(f"{seed} {block} {check}").randint(1, len(trials))
                trials.insert(at, ("check", ""))
            for number, (role, stimulus) in enumerate(trials, 1):
                add_trial(first, role, stimulus, number, len(trials))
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
        return self.study.trial(self.person, screen.block, stimulus, self.person.turn)
