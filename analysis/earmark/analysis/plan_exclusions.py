"""Who a plan's rules exclude. Each rule is judged on everyone who completed, so order is moot."""

import pandas as pd

from earmark.analysis.annotators import flagged
from earmark.analysis.dataset import Dataset
from earmark.analysis.plan import Rule


def people_meeting(data: Dataset, rule: Rule) -> set[str]:
    """Someone who has no score, time or answer for the rule to judge is kept."""
    people = data.people.set_index("participant")
    if people.empty:
        return set()
    if rule.flag:
        met = flagged(data).map(lambda flags: rule.flag in flags)
    elif rule.score_below is not None:
        # A mean of floats can fall a hair short of a limit that it meets.
        scores = data.main_trials(None).groupby("participant")["score"].mean().round(9)
        met = scores < rule.score_below
    elif rule.question:
        met = _by_answer(data.answers[data.answers["question"] == rule.question], rule)
    else:
        met = _outside(people["seconds"], rule.seconds_below, rule.seconds_above)
    return set(met.index[met.to_numpy(bool)]) & set(people.index)


def _by_answer(answers: pd.DataFrame, rule: Rule) -> pd.Series[bool]:
    """A question may be asked in each block, and one answer may be several choices."""
    person, values = answers["participant"], answers["value"]
    if rule.unless:
        passed = values.isin(rule.unless).groupby([person, answers["block"].fillna(0)]).any()
        return ~passed.groupby(level=0).all()
    if rule.answer:
        return values.isin(rule.answer).groupby(person).any()
    numbers = pd.to_numeric(values, errors="coerce")
    return _outside(numbers, rule.below, rule.above).groupby(person).any()


def _outside(values: pd.Series[float], below: float | None, above: float | None) -> pd.Series[bool]:
    return values > above if below is None else values < below  # type: ignore[operator]
