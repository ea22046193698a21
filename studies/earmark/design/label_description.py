"""A study's labels in words: for its methods, and for checking how its file was read."""

from earmark.base.label_groups import group_levels
from earmark.base.wording import few
from earmark.design.steps import Task
from earmark.design.study import StudyFile
from earmark.design.vocabulary import MOST_SHOWN, Vocabulary
from earmark.report.wording import count, listed

MOST_NAMED = 30


def _groups(labels: Vocabulary) -> str:
    outermost = count(sum(len(path) == 1 for path in labels.groups), "group")
    if (depth := len(group_levels(labels.hierarchy))) < 2:
        return outermost
    return f"{outermost}, nested {depth} deep ({len(labels.groups):,} in all)"


def _counts(labels: Vocabulary) -> dict[str, int]:
    definitions = sum(bool(entry.definition) for entry in labels.labels.values())
    return {"a definition": definitions, "an example sound": len(labels.examples)}


def summary(labels: Vocabulary) -> str:
    groups = f" in {_groups(labels)}" if labels.groups else ""
    details = listed(f"{n:,} with {what}" for what, n in _counts(labels).items() if n)
    return f"{count(len(labels), 'label')}{groups}{details and f'; {details}'}."


def ungrouped(labels: Vocabulary, found: list[str]) -> str:
    """A warning where a hierarchy lacks some of the stimuli's classes, as after a misspelling."""
    missing = [label for label in found if label not in labels]
    if not (labels.groups and missing):
        return ""
    return f"The sounds have classes that `labels` lacks. They are in no group: {few(missing)}."


def only_offered(design: StudyFile, settings: Task) -> list[str]:
    """A clause on the task's `labels` setting, if it has one."""
    if not settings.labels:
        return []
    asked = design.asked_labels(settings, [])
    if len(settings.labels) > MOST_NAMED:
        return [f"only {len(asked):,} of the labels were offered"]
    if asked == settings.labels:
        return [f"the only labels offered were {listed(asked)}"]
    return [f"only the {count(len(asked), 'label')} under {listed(settings.labels)} could be given"]


def methods(design: StudyFile, offered: list[str], has_finder: bool) -> list[str]:
    labels = design.labels
    sentences = [f"The labels were arranged in {_groups(labels)}."] if labels.groups else []
    details = [
        f"{'each label' if n == len(offered) else count(n, 'label')} had {what}"
        for what, n in _counts(labels).items()
        if n
    ]
    if details:
        sentences.append(f"For participants to consult, {listed(details)}.")
    choosing = (task for task in design.variants() if task.picks_labels)
    if has_finder and any(len(design.asked_labels(t, offered)) > MOST_SHOWN for t in choosing):
        ways = f"by typing, {'through the groups' if labels.groups else 'in a list'}"
        sentences.append(
            f"Where more than {MOST_SHOWN} labels were offered at once, participants found them "
            f"{ways}, or among those that they had used last."
        )
    return sentences
