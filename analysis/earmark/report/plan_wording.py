"""A plan in words. The preregistration and the report both use these, so they cannot disagree."""

from fractions import Fraction

from earmark.analysis import flags
from earmark.analysis.info import StudyInfo
from earmark.analysis.plan import AnalysisPlan, Contrast, Covariate, Rule
from earmark.base.wording import words
from earmark.report.wording import listed

_OFTEN, _FAST, _LITTLE = (
    Fraction(share).limit_denominator()
    for share in (flags.FLAGGED_SHARE, flags.FAST_SHARE, flags.LEAST_HEARD)
)
_FLAGS = {
    "speeding": (
        f"they answered at least {_OFTEN} of their trials in less than the sound’s length, or took "
        f"under {_FAST} of their cell’s median time"
    ),
    "not_listening": f"they played under {_LITTLE} of the sound in at least {_OFTEN} of the trials",
    "failed_check": f"they scored under {flags.LEAST_CHECK_SCORE:g} on a check trial",
}


def contrast(given: Contrast) -> str:
    """What is compared, with the experimenter's name for it in front."""
    first, *second = (
        f"{_side(a)} against {_side(b)} ({words(factor)})"
        for factor, (a, b) in given.compare.items()
    )
    text = f"the interaction of {first} with {second[0]}" if second else first
    if given.at:
        held = (f"{words(name)} is {_quoted(levels, 'or')}" for name, levels in given.at.items())
        text += f", where {listed(held)}"
    return f"{given.name}: {text}" if given.name else text


def _side(levels: list[str]) -> str:
    return f"the mean of {_quoted(levels)}" if len(levels) > 1 else _quoted(levels)


def _quoted(texts: list[str], joint: str = "and") -> str:
    return listed((f"“{text}”" for text in texts), joint)


def _question(name: str, info: StudyInfo) -> str:
    return _quoted([next((q["text"] for q in info.questions if q["id"] == name), name)])


def covariate(given: Covariate, info: StudyInfo) -> str:
    source = (
        f"the answer to {_question(given.question, info)}"
        if given.question
        else f"each scene’s {words(given.column)}"
    )
    return f"{source} (as categories)" if given.categories else source


def rule(given: Rule, info: StudyInfo) -> str:
    """Follows "a person is excluded if"."""
    if given.flag:
        return _FLAGS[given.flag]
    if given.score_below is not None:
        return f"their mean score on the main trials was below {given.score_below:g}"
    if given.seconds_below is not None:
        return f"they took under {given.seconds_below:g} s in all"
    if given.seconds_above is not None:
        return f"they took over {given.seconds_above:g} s in all"
    if given.answer:
        test = _quoted(given.answer, "or")
    elif given.unless:
        test = f"not {_quoted(given.unless, 'or')}"
    else:
        test = f"above {given.above:g}" if given.below is None else f"below {given.below:g}"
    return f"their answer to {_question(given.question or '', info)} was {test}"


def margin(plan: AnalysisPlan) -> str:
    effect = plan.smallest_effect or 0
    return f"a ratio of {1 + effect:g}" if plan.is_time else f"a difference of {effect:g}"


def outcome(plan: AnalysisPlan) -> str:
    text = f"The primary outcome is each main trial’s {plan.outcome_text}."
    if plan.is_time:
        text += (
            " Its logarithm is modelled, so contrasts are ratios of geometric means. A trial that "
            "was cut short is right-censored, with log time taken as normal within its cell."
        )
    return text


def model(plan: AnalysisPlan, info: StudyInfo) -> list[str]:
    sentences = [
        "The model is a linear mixed model with a mean for each cell of the design, fitted by "
        "REML. People and scenes each have a random intercept, and a random effect of every term "
        "that varies within them, where the design can tell it from the residual. A trial whose "
        "outcome is undefined is left out."
    ]
    if plan.covariates:
        names = listed(covariate(given, info) for given in plan.covariates)
        sentences.append(f"The model adjusts for {names}, centred over the analysed trials.")
    if any(given.question for given in plan.covariates):
        sentences.append("A skipped number counts as the mean, and a skipped choice as a category.")
    return sentences


def tests(plan: AnalysisPlan) -> list[str]:
    size = len(plan.contrasts)
    sentences = [
        "Each contrast weights the levels of the other factors equally, and has a two-sided t test "
        "at 0.05 with Satterthwaite’s degrees of freedom.",
        f"Holm’s adjustment is over the {size} planned contrasts only."
        if size > 1
        else "With one planned contrast, there is no adjustment.",
    ]
    if plan.smallest_effect:
        adjusted = ", with a Holm adjustment of their own" if size > 1 else ""
        sentences.append(
            f"The smallest effect that matters is {margin(plan)}, either way. Equivalence within "
            f"it is tested by two one-sided tests (TOST) at 0.05{adjusted}."
        )
    return [*sentences, "Every other analysis is exploratory."]
