"""Scores and agreement at each level of the labels' hierarchy."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis.hierarchy import Level, RegionsAt
from earmark.analysis.segments import f_score
from earmark.analysis.stats import Unsupported, need
from earmark.analysis.tag_hierarchy import TagsAt
from earmark.analysis.tags import Tags
from earmark.base.label_groups import class_at, group_levels
from earmark.report.charts import RULE, colour, is_narrow, legend, short
from earmark.report.parts import Section, Study
from earmark.report.wording import count, number

MOST_DRAWN = 25
MOST_UNFOLDED = 20
LABELS = "Labels"


@dataclass(frozen=True)
class Scores:
    """How one kind of answer is scored."""

    prefix: str  # of its columns, as in `segment_f`
    name: str
    subject: str
    events: str  # the column that says how much of a class the truth has
    headings: Mapping[str, str]
    more: tuple[str, ...] = ()

    @property
    def f(self) -> str:
        return f"{self.prefix}_f"

    @property
    def shown(self) -> list[str]:
        return [f"{self.prefix}_precision", f"{self.prefix}_recall", self.f, *self.more]


OF_REGIONS = Scores(
    "segment", "segment F", "regions", "event_true", {"event_true": "Events"}, ("event_f",)
)
OF_TAGS = Scores(
    "clip",
    "clip-level F",
    "clip labels",
    "clip_true",
    {
        "clip_true": "Times present",
        "clip_precision": "Precision",
        "clip_recall": "Recall",
        "clip_f": "F",
    },
)


def of_tags(study: Study) -> Section | None:
    if not study.data.info.label_groups or study.data.main_trials("tag").empty:
        return None
    section = Section("tag_hierarchy", "Clip labels by group")
    _fill(section, study, OF_TAGS, partial(TagsAt, Tags(study.data)))
    return section


def of_regions(study: Study) -> Section | None:
    if not study.data.info.label_groups or study.data.analysed.empty:
        return None
    section = Section("hierarchy", "Regions by group")
    _fill(section, study, OF_REGIONS, partial(RegionsAt, study.scoring))
    return section


def _fill(section: Section, study: Study, scores: Scores, at: Callable[[int], Level]) -> None:
    depths = group_levels(study.data.info.label_groups)
    levels = {f"Level {depth}": at(depth) for depth in depths} | {LABELS: at(len(depths) + 1)}
    section.text(
        "At each level, all the labels of a group count as one class, so taking one of them for "
        "another is no error. Level 1 has the outermost groups."
    )
    section.method(
        f"Scores ({scores.name}) and agreement were also computed at {count(len(depths), 'level')} "
        "of groups, with each label replaced by its group at that level. A label that is not so "
        "deep stood for itself. Only the truth of labels that a trial offered counted."
    )
    with section.part():
        _overall(section, study, scores, levels)
        with suppress(Unsupported):  # the table above has no scores then, and says why
            _by_condition(section, study, scores, levels)
            _draw_groups(section, study, scores, levels)
        for depth in depths:
            _by_class(section, scores, levels[f"Level {depth}"], depth)


def _overall(section: Section, study: Study, scores: Scores, levels: dict[str, Level]) -> None:
    data, rows, reasons = study.data, [], {}
    for depth, (name, level) in enumerate(levels.items(), 1):
        classes = {class_at(data.info.label_groups, depth, label) for label in data.labels}
        row = {"hierarchy_level": name, "classes": len(classes)}
        try:
            row |= dict(level.by().iloc[0][scores.shown])
        except Unsupported as reason:
            reasons["Scores"] = str(reason)
        try:
            row |= dict(level.agreement().iloc[-1][["alpha", "low", "high", "raw_agreement"]])
        except Unsupported as reason:
            reasons["Agreement"] = str(reason)
        rows.append(row)
    need(len(reasons) < 2, " ".join(reasons.values()))
    table, headings = pd.DataFrame(rows), {"hierarchy_level": "Level", **scores.headings}
    caption = "Scores and Krippendorff’s alpha at each level of the labels."
    section.table(f"{section.id}_levels", table, caption, headings)
    for part, why in reasons.items():
        section.reason(part, why)
    alpha = f"alpha on {scores.subject}"
    for column, subject, digits in ((scores.f, scores.name, 3), ("alpha", alpha, 2)):
        if column in table and table[column].notna().all():
            first, last = (number(table[column].iloc[i], digits) for i in (0, -1))
            groups = count(table["classes"].iloc[0], "class", "classes")
            section.finding(
                f"At the outermost level, of {groups}, {subject} was {first}, against {last} for "
                f"the {table['classes'].iloc[-1]:,} labels themselves."
            )


def _by_condition(section: Section, study: Study, scores: Scores, levels: dict[str, Level]) -> None:
    tables = []
    for factor in study.data.info.factors:
        pooled = {name: level.by([factor]) for name, level in levels.items()}
        table = pooled[LABELS][[factor, "people"]].set_axis(["level", "people"], axis=1)
        by_level = {f"{scores.f}_{n}": own[scores.f] for n, own in enumerate(pooled.values(), 1)}
        tables.append(table.assign(factor=factor, **by_level))
    if tables:
        table = pd.concat(tables, ignore_index=True)[["factor", "level", "people", *by_level]]
        headings = {"level": "Condition", **dict(zip(by_level, levels, strict=True))}
        caption = f"The {scores.name} of each condition, at each level of the labels."
        section.table(f"{section.id}_by_condition", table, caption, headings)


def _by_class(section: Section, scores: Scores, level: Level, depth: int) -> None:
    parts = []
    with suppress(Unsupported):
        parts.append(level.by_class()[["label", scores.events, *scores.shown]])
    with suppress(Unsupported):
        parts.append(level.class_agreement()[["label", "alpha"]])
    table = parts[0].merge(parts[1], "left") if len(parts) > 1 else next(iter(parts), None)
    if table is None or table.empty:
        return
    caption = f"Each class of level {depth} that was present or given."
    many = len(table) > MOST_UNFOLDED
    section.table(f"{section.id}_level_{depth}", table, caption, scores.headings, folded=many)


def _draw_groups(section: Section, study: Study, scores: Scores, levels: dict[str, Level]) -> None:
    hierarchy = study.data.info.label_groups
    outermost = {
        class_at(hierarchy, len(levels), label): own[0] for label, own in hierarchy.items()
    }
    counts = [f"{scores.prefix}_{name}" for name in ("hits", "true", "given")]
    groups = levels["Level 1"].by_class().set_index("label")
    labels = levels[LABELS].by_class()
    pooled = labels.groupby(labels["label"].map(outermost))[counts].sum()
    present = pooled[counts[1]][pooled[counts[1]] > 0]
    need(len(present), "No label in a group is in the truth.")
    series = {
        "The right group": groups[scores.f],
        "The right label": f_score(*(pooled[column] for column in counts)),
    }
    table = pd.DataFrame(series).loc[present.nlargest(MOST_DRAWN).index]
    which = f"the {len(table)} commonest" if len(table) < len(present) else "each"
    section.figure(
        f"{section.id}_groups",
        f"The {scores.name} in {which} of the outermost groups. A long line means that people "
        "heard the kind of sound, and not which one it was.",
        partial(_draw, table=table.sort_values(list(series), ascending=False), axis=scores.name),
        (7, 1.2 + 0.2 * len(table)),
    )


def _draw(figure: Figure, table: pd.DataFrame, axis: str) -> None:
    axes, rows, marks = figure.subplots(), np.arange(len(table)), {}
    axes.hlines(rows, table.min(axis=1), table.max(axis=1), color=RULE, lw=3)
    # A dot fits inside the ring, so that equal scores do not hide each other.
    for index, (name, size, fill) in enumerate(
        zip(table.columns, (8, 4), ("white", None), strict=True)
    ):
        (marks[name],) = axes.plot(table[name], rows, "o", c=colour(index), ms=size, mfc=fill)
    axes.set_yticks(rows, [short(name, 14 if is_narrow(figure) else 28) for name in table.index])
    axes.set(xlabel=axis[0].upper() + axis[1:], xlim=(-0.03, 1.03), ylim=(len(table) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    legend(figure, marks)
