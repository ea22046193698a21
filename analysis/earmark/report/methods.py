"""The methods section. The data say who took part and what they heard; the design says the rest."""

from importlib.metadata import version

import pandas as pd

from earmark.analysis import questionnaires
from earmark.analysis.dataset import Dataset
from earmark.analysis.info import StudyInfo
from earmark.analysis.tag_answers import TRUE_LABELS
from earmark.base.wording import duration, words
from earmark.report.parts import Section, Study
from earmark.report.wording import count, listed, number

MAX_NAMED_CLASSES = 50
SIMULATED = "The participants were simulated: a program gave their answers."
SYNTHETIC = "The sounds were synthetic: they were made by code, not recorded."
_LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "krippendorff", "matplotlib")
_NOT_ANALYSED = {
    "turned_away": "found no free place",
    "declined": "declined consent",
    "screened_out": "failed a screening",
    "lapsed": "left before the end",
    "active": "had not yet finished",
    "withdrawn": "withdrew",
    "surplus": "had lost their place",
    "excluded": "had been excluded by the experimenter",
}


def by_heading(study: Study, sections: list[Section]) -> dict[str, list[str]]:
    """The paragraphs under each heading. A heading that nothing is known of is left out."""
    data, info = study.data, study.data.info
    given = {name: info.methods.get(name, []) for name in ("Stimuli", "Procedure", "Interface")}
    analysed = ["Only the main trials of people who completed the study were analysed."]
    if not data.offers.asks.all():
        analysed.append(
            "Each trial was scored, and counted in votes, only on the classes it offered."
        )
    groups = {
        "Participants": [_participants(study)],
        "Design": [design(info)],
        "Stimuli": [[*_stimuli(data), *given["Stimuli"], *classes(data.labels)]],
        "Procedure": [[*given["Procedure"], *_slowing(data), *_trials(data)]],
        "Interface": [given["Interface"]],
        "Analysis": [[*analysed, *info.notes], *_said_once(sections)],
        "Software": [_software(study)],
    }
    joined = {name: [" ".join(group) for group in own if group] for name, own in groups.items()}
    return {name: paragraphs for name, paragraphs in joined.items() if paragraphs}


def _said_once(sections: list[Section]) -> list[list[str]]:
    """Several sections may use one method."""
    said: set[str] = set()
    paragraphs = []
    for section in sections:
        paragraphs.append([sentence for sentence in section.methods if sentence not in said])
        said.update(section.methods)
    return paragraphs


def _participants(study: Study) -> list[str]:
    data, info = study.data, study.data.info
    everyone = study.before_exclusions or data
    # Simulated people were neither recruited nor paid.
    sentences = [SIMULATED] if info.simulated else [*info.methods.get("Participants", ())]
    statuses = everyone.participants["status"].value_counts().drop("completed", errors="ignore")
    if len(statuses):
        ways = (
            f"{n:,} {_NOT_ANALYSED.get(str(s), f'had the status {s}')}" for s, n in statuses.items()
        )
        sentences.append(
            f"Of {count(len(data.participants), 'person', 'people')} who arrived, {listed(ways)}."
        )
    if "plan" in study.sections and (excluded := study.sections["plan"].results.get("excluded")):
        sentences.append(excluded)
    sentences.append(f"The analysis covers {count(len(data.people), 'participant')}.")
    return [*sentences, *_demographics(data)]


def _demographics(data: Dataset) -> list[str]:
    """From the questions whose ids are `age`, and `gender` or `sex`."""
    sentences, answers = [], data.answers.merge(data.people[["participant"]])
    for name, question in questionnaires.questions(data).items():
        own = answers[answers["question"] == name].drop_duplicates("participant")["value"]
        if name.lower() == "age" and question["type"] == "number" and len(own) > 1:
            ages = pd.to_numeric(own, errors="coerce").dropna()
            sentences.append(
                f"Among the {len(ages):,} who gave it, the mean age was {number(ages.mean(), 1)} "
                f"(SD {number(ages.std(), 1)}, range {ages.min():g} to {ages.max():g})."
            )
        elif name.lower() in ("age", "gender", "sex") and question["type"] == "single" and len(own):
            shares = listed(f"{n:,} “{option}”" for option, n in own.value_counts().items())
            sentences.append(f"Asked their {name.lower()}, they answered: {shares}.")
    return sentences


def design(info: StudyInfo) -> list[str]:
    sentences = []
    for kind, factors in (("between", info.between), ("within", info.within)):
        if factors:
            named = (f"{words(name)} ({', '.join(levels)})" for name, levels in factors.items())
            sentences.append(f"The study varied {listed(named)} {kind} participants.")
    if size := info.participants_per_cell:
        each = " in each cell" if info.between else ""
        sentences.append(f"It planned for {count(size, 'person', 'people')}{each}.")
    if "Design" not in info.methods and info.order and info.order != "unknown":
        where = " within a block" if info.within else ""
        sentences.append(f"The order of trials{where} was: {info.order.replace('-', ' ')}.")
    return [*sentences, *info.methods.get("Design", ())]


def _span(values: pd.Series[float], digits: int = 0) -> str:
    ends = (f"{round(float(end), digits):,g}" for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))


def _stimuli(data: Dataset) -> list[str]:
    main = data.stimuli[data.stimuli["role"] == "main"]
    if main.empty:
        return []
    known = main["duration"].notna().all()
    length = f" of {_span(main['duration'], 1)} s" if known else ""
    sentences = [f"The stimuli were {count(len(main), 'sound scene')}{length}."]
    if data.info.synthetic:
        sentences.append(SYNTHETIC)
    if main["stimulus"].isin(data.with_truth).all():
        events = data.events["stimulus"].value_counts().reindex(main["stimulus"], fill_value=0)
        sentences.append(
            f"Their reference annotations had {count(events.sum(), 'event')}, "
            f"{_span(events.astype(float))} in a scene."
        )
    elif TRUE_LABELS in main:
        sentences.append("Their reference annotations gave each scene’s labels, with no times.")
    return sentences


def classes(labels: list[str]) -> list[str]:
    if len(labels) > MAX_NAMED_CLASSES:
        return [f"There were {len(labels):,} classes."]
    verb = "classes were" if len(labels) > 1 else "class was"
    return [f"The {verb} {listed(map(words, labels))}."] if labels else []


def _slowing(data: Dataset) -> list[str]:
    trials = data.main_trials(None)
    factors = pd.to_numeric(trials.get("slowed_by", pd.Series()), errors="coerce")
    if (slowed := factors[factors > 1]).empty:
        return []
    share = "every" if len(slowed) == len(trials) else f"{len(slowed):,} of the {len(trials):,}"
    times = listed((f"{factor:g}" for factor in sorted(slowed.unique())), "or")
    return [
        f"In {share} main {'trial' if share == 'every' else 'trials'}, playback was slowed {times} "
        "times by time expansion, which lowers the pitch by as much. Participants were told so. "
        "Times and frequencies within a sound are those of the recording."
    ]


def _trials(data: Dataset) -> list[str]:
    done = data.main_trials(None)["participant"].value_counts().astype(float)
    if done.empty:
        return []
    trials = "trial" if done.max() == 1 else "trials"
    sentences = [f"The data hold {_span(done)} main {trials} from each analysed participant."]
    if data.people["seconds"].notna().all():
        sentences.append(
            f"Their median time in all was {duration(data.people['seconds'].median())}."
        )
    return sentences


def _software(study: Study) -> list[str]:
    info, libraries = study.data.info, [f"{name} {version(name)}" for name in _LIBRARIES]
    made = [f"The analysis used Earmark {version('earmark')} with {listed(libraries)}."]
    made.append(f"Its resampling and folds used seed {study.seed}.")
    if info.seed is not None:
        made.append(f"The study’s own seed was {info.seed}.")
    if info.versions:
        made.append(
            f"The study was made with {listed(f'{k} {v}' for k, v in info.versions.items())}."
        )
    return made
