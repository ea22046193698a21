"""A large or described list of labels, which a browser fetches once and not with every screen."""

from collections.abc import Iterable
from functools import lru_cache

from pydantic_core import to_json

from earmark.base import Json
from earmark.base.label_groups import GroupPath
from earmark.collect.flow import Screen, Visit
from earmark.collect.frozen import Frozen
from earmark.design.vocabulary import MOST_SHOWN, Entry

# A screen that offers no more than this also lists their values and texts itself.
MOST_IN_A_SCREEN = 200


@lru_cache(maxsize=64)
def _lists(study: Frozen) -> dict[tuple[str, ...], int]:
    """Each list that some condition offers and that is to be fetched, with its number."""
    # A study that was built before there was a finder keeps its buttons.
    if not study.about.get("finds_labels"):
        return {}
    design = study.design
    offers = (tuple(design.asked_labels(task, study.labels)) for task in design.variants())
    described = design.labels.described
    fetched = (own for own in offers if len(own) > MOST_SHOWN or described.intersection(own))
    return {labels: number for number, labels in enumerate(dict.fromkeys(fetched))}


def number_for(visit: Visit, screen: Screen) -> int | None:
    """The list that goes with this screen, if any does."""
    lists = _lists(visit.study)
    return lists.get(tuple(visit.trial(screen).labels)) if lists and screen.stimulus else None


def refer_to(url: str, shown: Json) -> None:
    """Tell a screen that has labels where their list is."""
    if "labels" in shown:
        shown["vocabulary"] = url
        if len(shown["labels"]) > MOST_IN_A_SCREEN:
            del shown["labels"]


@lru_cache(maxsize=64)
def list_json(study: Frozen, number: int) -> bytes:
    """An `example` is a URL below the list's own."""
    vocabulary, labels = study.design.labels, list(_lists(study))[number]
    entries = [vocabulary.labels.get(name) or Entry(study.label_text(name)) for name in labels]
    groups = _numbered(entry.group for entry in entries)

    def shown(entry: Entry, **more: object) -> Json:
        own: Json = {"text": entry.text, "group": groups.get(entry.group)}
        own |= {"definition": entry.definition or None, **more}
        return {key: value for key, value in own.items() if value is not None}

    examples = {label: str(place) for place, label in enumerate(vocabulary.examples)}
    return to_json(
        {
            "labels": [
                shown(entry, value=label, example=examples.get(label))
                for label, entry in zip(labels, entries, strict=True)
            ],
            "label_groups": [shown(vocabulary.groups[path]) for path in groups],
            "find_labels": len(labels) > MOST_SHOWN,
        }
    )


def _numbered(paths: Iterable[GroupPath]) -> dict[GroupPath, int]:
    """The groups, less those that hold every label: there would be no choice in opening them."""
    own = list(paths)
    groups = dict.fromkeys(path[: n + 1] for path in own for n in range(len(path)))
    useful = (group for group in groups if any(path[: len(group)] != group for path in own))
    return {group: number for number, group in enumerate(useful)}


def has_example(study: Frozen, number: int, place: int) -> bool:
    """Whether a list offers the label whose example this is."""
    with_examples = list(study.design.labels.examples)
    return place < len(with_examples) and with_examples[place] in list(_lists(study))[number]
