"""What a study file says of its study: the facts for an export, and sentences for a paper."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from earmark.analysis.info import StudyInfo
from earmark.base import Json
from earmark.base.task_types import load_task
from earmark.base.wording import duration, words
from earmark.design import label_description, steps
from earmark.design.recruitment import Recruitment
from earmark.design.stimuli import NOISES, STIMULUS_FACTORS, Distribution, Soundscapes
from earmark.design.study import StudyFile
from earmark.design.task_questions import by_task
from earmark.report.wording import count, listed

_SERVICES = {
    "link": "took part through a link",
    "lab": "took part in the lab",
    "prolific": "were recruited on Prolific",
    "mturk": "were recruited on Amazon Mechanical Turk",
    "panel": "were recruited through a participant panel",
}
_ORDERS = {
    "balanced-latin-square": "followed a balanced Latin square",
    "permutations": "rotated through the permutations",
    "random": "was random",
    "fixed": "was fixed",
}
_QUANTITIES = {
    "max_polyphony": "maximum polyphony",
    "gini_polyphony": "Gini polyphony",
    "event_count": "number of events",
    "snr": "events’ level over the background (dB)",
    "event_duration": "events’ duration (s)",
    "pitch_shift": "pitch shift (semitones)",
    "time_stretch": "time stretch",
}
_SCREENINGS = {
    "tones": "a hearing check in which they counted tones",
    "headphones": "a headphone check with antiphase tones",
    "pick-class": "a check that they could pick out the class “{label}”",
}


def info_of(
    design: StudyFile,
    labels: Sequence[str] = (),
    has_finder: bool = True,
    stimuli: Sequence[Any] = (),
    about: Json | None = None,
) -> StudyInfo:
    """All that is known before the stimuli are made, and more with what a built study has."""
    reward = design.recruitment.reward
    questions = [
        question.model_dump() | {"per_block": "each_block" in at}
        for at, step in design.placed_steps()
        if isinstance(step, steps.Questionnaire)
        for question in step.questions
    ]
    return StudyInfo(
        name=design.name,
        title=design.title or design.name,
        between={name: list(levels) for name, levels in design.between.items()},
        within={name: list(levels) for name, levels in design.within.items()},
        stimulus_factors=design.stimulus_factors,
        participants_per_cell=design.participants_per_cell,
        seed=design.seed,
        reward=None if reward is None else float(reward),
        currency=design.recruitment.currency,
        order=design.task.order,
        questions=questions,
        task_questions={
            kind: [question.model_dump() for question in own]
            for kind, own in by_task(design.variants()).items()
        },
        labels=list(labels),
        label_groups=design.labels.hierarchy,
        plan=design.analysis.as_plan(design) if design.analysis else None,
        methods={
            "Participants": _recruitment(design.recruitment),
            "Design": _orders(design),
            "Stimuli": _mixing(design, design.soundscapes) if design.soundscapes else [],
            "Procedure": _procedure(design),
            "Interface": [
                "The study ran in a web browser.",
                *_of_tasks(design, stimuli, about or {}),
                *label_description.methods(design, list(labels or design.labels), has_finder),
            ],
        },
    )


def _of_tasks(design: StudyFile, stimuli: Sequence[Any], about: Json) -> list[str]:
    sentences = []
    for task in map(load_task, design.task_kinds):
        sentences += [*task.methods(design), *task.stimulus_methods(design, stimuli, about)]
    return sentences


def _recruitment(given: Recruitment) -> list[str]:
    offers = [f"{given.reward} {given.currency}"] if given.reward else []
    if given.bonus:
        offers.append(
            f"a bonus of up to {given.bonus.max} {given.currency} that rose with their score"
        )
    pay = f", and were offered {listed(offers)}" if offers else ""
    return [f"Participants {_SERVICES[given.service]}{pay}."]


def _orders(design: StudyFile) -> list[str]:
    sentences, task = [], design.task
    if len(design.cells()) > 1:
        sentences.append(
            "People were allocated to cells in shuffled rounds that visited each once."
        )
    if design.within:
        blocks = (
            "Each person met each level of each within factor in one block"
            if design.within_design == "crossed"
            else "Each person did a block of trials in every within condition"
        )
        sentences.append(f"{blocks}. The order of blocks {_ORDERS[design.within_order]}.")
        sentences.append(
            "Blocks that drew on the same stimuli each played them all."
            if task.repeat_stimuli
            else "No main stimulus came twice to one person."
        )
    where = " within a block" if design.within else ""
    if task.trials:
        sentences.append(f"A person heard {count(task.trials, 'stimulus', 'stimuli')}{where}.")
    if not (design.soundscapes and design.soundscapes.per_cell == 1):
        sentences.append(f"The order of stimuli{where} {_ORDERS[task.order]}.")
    return sentences


def _drawn(value: Distribution) -> str:
    match value:
        case ("const", number):
            return f"{number:g}"
        case ("between", low, high):
            return f"from {low:g} to {high:g}"
        case ("uniform", low, high):
            return f"uniform from {low:g} to {high:g}"
        case ("normal", mean, sd):
            return f"normal with mean {mean:g} and SD {sd:g}"
        case ("truncnorm", mean, sd, low, high):
            return f"normal with mean {mean:g} and SD {sd:g}, cut to {low:g} to {high:g}"
    return listed((f"{option:g}" for option in value[1]), "or")


def _mixing(design: StudyFile, scenes: Soundscapes) -> list[str]:
    bank = "Earmark’s built-in sounds" if scenes.sounds == "builtin" else "a bank of sound clips"
    ground = f"{scenes.background} noise" if scenes.background in NOISES else "background audio"
    sentences = [
        f"Scenes were mixed at {scenes.sample_rate / 1000:g} kHz from {bank}, over {ground}."
    ]
    for name, text in _QUANTITIES.items():
        if name in STIMULUS_FACTORS and name in design.factors:
            levels = (f"{_drawn(v)} at “{level}”" for level, v in design.factors[name].items())
            sentences.append(f"The {text} was {listed(levels)}.")
        elif value := getattr(scenes, name):
            sentences.append(f"The {text} was {_drawn(value)}.")
    if scenes.events_per_class:
        sentences.append(f"A scene had {count(scenes.events_per_class, 'event')} of each class.")
    if scenes.reverb:
        sentences.append("The events had artificial reverberation.")
    return sentences


def _procedure(design: StudyFile) -> list[str]:
    sentences: list[str] = []
    for in_blocks, run in groupby(design.steps, lambda step: isinstance(step, steps.EachBlock)):
        own = [inner for step in run for inner in getattr(step, "steps", [step])]
        who = "In each block, they" if in_blocks else "Then they"
        if not sentences:
            who = "In each block, participants" if in_blocks else "In order, participants"
        sentences.append(f"{who} {_in_turn(own, design)}.")
    if any(isinstance(step, steps.Screening) for _, step in design.placed_steps()):
        sentences.append("Anyone who ran out of tries was screened out.")
    for kind in design.task_kinds:
        for say in (_time_limit, _plays, _slowdown):
            sentences += by_condition(design, kind, partial(say, len(design.tasks) > 1))
    return sentences


def _time_limit(is_named: bool, task: steps.Task) -> str:
    trial = f"a main “{task.kind}” trial" if is_named else "a main trial"
    return f"{trial} was limited to {duration(task.time_limit)}" if task.time_limit else ""


def _plays(is_named: bool, task: steps.Task) -> str:
    if not task.takes_any_sound:
        return ""
    where = f" in a “{task.kind}” trial" if is_named else ""
    times = {None: "as often as they liked", 1: "only once", 2: "up to twice"}
    limit = times.get(task.plays, f"up to {task.plays} times")
    return f"they could play any part of the sound {limit}{where}"


def _slowdown(is_named: bool, task: steps.Task) -> str:
    """What `auto` came to is known only from the data, so the report says that."""
    sound = f"the sound of a “{task.kind}” trial" if is_named else "the sound"
    said = {"auto": "", 1: f"{sound} was never slowed"}
    return said.get(task.slowdown, f"{sound} was slowed {task.slowdown} times")


def by_condition(design: StudyFile, kind: str, say: Callable[[Any], str]) -> list[str]:
    """A sentence about a task's settings, or one for each level of a factor that changes it."""
    sentences = []
    for task in (task for task in design.tasks if task.kind == kind):
        own = []
        for factor, levels in design.factors.items():
            named = [task.when[factor]] if factor in task.when else levels
            said = {name: say(design.under(task, task.when | {factor: name})) for name in named}
            if len(set(said.values())) > 1:
                for text in filter(None, dict.fromkeys(said.values())):
                    alike = listed((f"“{name}”" for name in said if said[name] == text), "or")
                    own.append(f"With {factor} {alike}, {text}.")
        first = {factor: next(iter(levels)) for factor, levels in design.factors.items()}
        if not own and (text := say(design.under(task, first | task.when))):
            own = [f"{text[0].upper()}{text[1:]}."]
        sentences += own
    return list(dict.fromkeys(sentences))


def _in_turn(given: Iterable[steps.Step], design: StudyFile) -> str:
    phrases = []
    for step in given:
        when = getattr(step, "when", {})
        only = listed(f"{words(factor)} “{level}”" for factor, level in when.items())
        phrases.append(_step(step, design) + (f" (with {only} only)" if when else ""))
    return listed(phrases)


def _step(step: steps.Step, design: StudyFile) -> str:
    match step:
        case steps.Consent():
            return "gave consent"
        case steps.Instructions():
            return "read instructions"
        case steps.Volume():
            return "set their volume"
        case steps.Screening():
            limits = (
                f"{step.pass_mark} of {step.count} right, in {count(step.tries, 'try', 'tries')}"
            )
            return f"took {_SCREENINGS[step.test].format(label=words(step.label))} ({limits})"
        case steps.Calibration():
            levels = listed(f"{level:g}" for level in step.levels)
            return f"judged sounds at {levels} dB over the background as near or far"
        case steps.Questionnaire():
            return f"answered {count(len(step.questions), 'question')}"
        case steps.Practice():
            text = f"did {count(step.trials, 'practice trial')}"
            if step.feedback and any(task.has_feedback for task in design.tasks):
                text += " with feedback"
            if step.min_seconds:
                text += f", for at least {duration(step.min_seconds)} a trial"
            if step.min_score:
                tries = count(step.tries, "try", "tries")
                text += f", and had to score {step.min_score:g} within {tries}"
            return text
    assert isinstance(step, steps.Task)
    hidden = f", with {count(step.checks, 'hidden check trial')} in a block" if step.checks else ""
    if len(design.tasks) == 1:
        return f"did the main trials{hidden}"
    if design.follows_each(step):
        return f"followed each with a “{step.kind}” trial of the same stimulus"
    return f"did the “{step.kind}” trials{hidden}"
