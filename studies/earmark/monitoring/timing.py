"""How long one person's turn through a study takes."""

import math
from statistics import fmean, median
from typing import NamedTuple

from earmark.collect.flow import Screen, Visit
from earmark.collect.frozen import Frozen
from earmark.collect.models import Mode, Participant, Place, Study
from earmark.monitoring import summaries
from earmark.monitoring.roster import COMPLETED, PAGE_SUMMARIES, built

WORDS_A_SECOND = 200 / 60
SECONDS_A_QUESTION = 12
SECONDS_AN_ITEM = 10
FEWEST_MEASURED = 3


class Expectation(NamedTuple):
    seconds: float
    source: str


def expected(study: Study) -> Expectation:
    """Measured on real people if there are enough. Simulated people's times mean nothing."""
    frozen = built(study)
    for mode, where in ((Mode.LIVE, "study"), (Mode.REHEARSAL, "rehearsal")):
        people = study.participants.filter(COMPLETED, mode=mode, simulated=False)
        summaries.refresh(frozen, people, PAGE_SUMMARIES)
        summed = people.filter(summary__progress="completed")
        times = list(summed.values_list("summary__seconds", flat=True))
        if len(times) >= FEWEST_MEASURED:
            source = f"The median of the {len(times)} people who completed the {where}."
            return Expectation(median(times), source)
    advice = f"To measure it, have {FEWEST_MEASURED} people take the rehearsal."
    estimate = _estimate(frozen)
    if minutes := frozen.design.recruitment.minutes:
        rough = f"its steps suggest roughly {math.ceil(estimate / 60)}"
        return Expectation(60 * minutes, f"The study file's `minutes`; {rough}. {advice}")
    return Expectation(estimate, f"A rough estimate from the steps. {advice}")


def _estimate(study: Frozen) -> float:
    places = Place.objects.filter(study_id=study.id, mode=Mode.LIVE).order_by("number")
    plans = places.values_list("plan", flat=True)[: min(20, len(study.design.cells()))]
    visits = [Visit(study, Participant(plan=plan, seed=0)) for plan in plans]
    return fmean(sum(_seconds(visit, screen) for screen in visit.screens) for visit in visits)


def _seconds(visit: Visit, screen: Screen) -> float:
    step = screen.step
    match screen.kind:
        case "consent" | "instructions":
            return 5 + len(step.text.split()) / WORDS_A_SECOND
        case "questionnaire":
            return SECONDS_A_QUESTION * len(step.questions)
        case "screening":
            return SECONDS_AN_ITEM * (1 + int(step.count))
        case "calibration":
            return SECONDS_AN_ITEM * len(step.levels) * (len(step.labels) or 1)
        case kind if kind in visit.study.tasks:
            trial = visit.trial(screen)
            seconds = trial.task.expected_seconds(trial)
            if trial.role == "practice":
                return max(seconds, float(step.min_seconds))
            return min(seconds, float(trial.settings.time_limit or seconds))
    return 20
