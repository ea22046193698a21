"""The methods paragraphs: the design, each section's definitions, seeds and versions."""

from importlib.metadata import version

from earmark.base.wording import words
from earmark.report.parts import Section, Study
from earmark.report.wording import count, listed

MAX_NAMED_CLASSES = 50
_LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "krippendorff", "matplotlib")


def paragraphs(study: Study, sections: list[Section]) -> list[str]:
    info = study.data.info
    design = []
    for kind, factors in (("between", info.between), ("within", info.within)):
        if factors:
            named = (f"{words(name)} ({', '.join(levels)})" for name, levels in factors.items())
            design.append(f"The study varied {listed(named)} {kind} participants.")
    if info.participants_per_cell:
        design.append(f"It planned {count(info.participants_per_cell, 'person', 'people')} a cell.")
    if info.order and info.order != "unknown":
        where = " within a block" if info.within else ""
        design.append(f"The order of trials{where} was: {info.order.replace('-', ' ')}.")
    if len(labels := study.data.labels) > MAX_NAMED_CLASSES:
        design.append(f"There were {len(labels):,} classes.")
    elif labels:
        design.append(f"The classes were {listed(map(words, labels))}.")
    if not study.data.offers.asks.all():
        design.append(
            "Each trial was scored, and counted in votes, only on the classes it offered."
        )
    if info.simulated:
        design.append("The participants were simulated.")
    if info.synthetic:
        design.append("The sounds were synthetic.")
    design.append("Only the main trials of people who completed the study were analysed.")

    libraries = [f"{name} {version(name)}" for name in _LIBRARIES]
    made = [f"The analysis used Earmark {version('earmark')} with {listed(libraries)}."]
    made.append(f"Its resampling and folds used seed {study.seed}.")
    if info.seed is not None:
        made.append(f"The study’s own seed was {info.seed}.")
    if info.versions:
        made.append(
            f"The study was made with {listed(f'{k} {v}' for k, v in info.versions.items())}."
        )
    groups = [[*design, *info.notes], *(section.methods for section in sections), made]
    return [" ".join(group) for group in groups if group]
