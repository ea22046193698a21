"""A study's labels, with their groups, definitions and example sounds."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from earmark.base.label_groups import GroupPath, joined, split_path
from earmark.base.wording import few
from earmark.design.section import Location, fault, fold, unknown
lazy from earmark.design.label_table import read_label_table

MAX_LABELS = 2000
# More labels than this are found by typing or through their groups.
MOST_SHOWN = 24
MAX_GROUP_DEPTH = 6
MAX_DEFINITION = 1000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
OF_LABEL = ("text", "definition", "example")
OF_GROUP = ("text", "definition", "labels")


@dataclass(frozen=True, slots=True)
class Entry:
    """A label or a group."""

    text: str
    group: GroupPath = ()  # the one that it is in
    definition: str = ""
    example: str = ""  # a sound file in the study's folder


@dataclass(frozen=True, eq=False)
class Vocabulary(Mapping[str, str]):
    """As a mapping, it gives the text shown for each label."""

    labels: dict[str, Entry] = field(default_factory=dict)
    groups: dict[GroupPath, Entry] = field(default_factory=dict)

    def __getitem__(self, label: str) -> str:
        return self.labels[label].text

    def __iter__(self) -> Iterator[str]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def examples(self) -> dict[str, str]:
        return {label: entry.example for label, entry in self.labels.items() if entry.example}

    @property
    def described(self) -> set[str]:
        """The labels that have more than a text."""
        return {label for label, entry in self.labels.items() if entry != Entry(entry.text)}

    @property
    def hierarchy(self) -> dict[str, list[str]]:
        """The groups of each label that is in any."""
        return {label: list(entry.group) for label, entry in self.labels.items() if entry.group}

    def groups_called(self, name: str) -> list[GroupPath]:
        """`name` is a group's own, or several such as `animals > birds`."""
        path = split_path(name)
        return [group for group in self.groups if path and group[-len(path) :] == path]

    def expand(self, names: Iterable[str]) -> list[str]:
        """The same names, with each group's labels in its place."""
        return list(dict.fromkeys(label for name in names for label in self._meant_by(name)))

    def _meant_by(self, name: str) -> list[str]:
        groups = self.groups_called(name)
        if name in self.labels:
            # A label is meant, unless it stands in a group of its own name.
            groups = [group for group in groups if group == self.labels[name].group]
        if len(groups) > 1 and split_path(name) not in groups:
            paths = few(f"'{joined(group)}'" for group in groups)
            raise ValueError(f"'{name}' could be {paths}. Write the one that you mean.")
        if not groups:
            return [name]
        group = min(groups, key=len)
        return [label for label, own in self.labels.items() if own.group[: len(group)] == group]

    def written(self) -> dict[str, Any]:
        """As a study file could give it. Labels with only a text stay `label: text`."""
        members: dict[GroupPath, dict[str, Any]] = {(): {}}

        def members_of(path: GroupPath) -> dict[str, Any]:
            if path not in members:
                members[path] = {}
                members_of(path[:-1])[path[-1]] = _details(self.groups[path]) | {
                    "labels": members[path]
                }
            return members[path]

        for label, entry in self.labels.items():
            is_plain = not (entry.definition or entry.example)
            members_of(entry.group)[label] = entry.text if is_plain else _details(entry)
        return members[()]


def _details(entry: Entry) -> dict[str, Any]:
    return {key: value for key in OF_LABEL if (value := getattr(entry, key))}


def label_text(label: str) -> str:
    words = label.replace("_", " ")
    if re.fullmatch(r"[a-z]{2,}([A-Z][a-z]+)+", words):
        words = re.sub(r"(?=[A-Z])", " ", words).lower()
    return words[:1].upper() + words[1:]


class _Reader:
    """Walks the nested lists and mappings of a study file's `labels`."""

    def __init__(self) -> None:
        self.found = Vocabulary()

    def members(self, given: object, group: GroupPath, at: Location) -> None:
        if isinstance(given, dict):
            for name, value in given.items():
                self.member(name, value, group, (*at, name))
        elif isinstance(given, list):
            for index, item in enumerate(given):
                if isinstance(item, list):
                    raise fault("name this group, as `name: [labels]`.", *at, index)
                if isinstance(item, dict):
                    self.listed_mapping(item, group, (*at, index))
                else:
                    self.label(str(item), {}, group, (*at, index))
        else:
            raise fault("list the labels, as `[a, b]` or as `label: text` lines.", *at)

    def listed_mapping(self, item: dict[str, Any], group: GroupPath, at: Location) -> None:
        for key in item:
            if fold(key) in OF_LABEL and len(item) > 1:
                advice = "write `- LABEL:`, and indent its text, definition and example under it."
                raise fault(advice, *at, key)
        self.members(item, group, at)

    def member(self, name: str, value: object, group: GroupPath, at: Location) -> None:
        if not isinstance(value, dict | list):
            return self.label(name, {"text": value}, group, at)
        keys = {fold(key): item for key, item in value.items()} if isinstance(value, dict) else {}
        if "labels" in keys:
            self.group(name, _only(keys, OF_GROUP, at), group, at, (*at, "labels"))
        elif value == {} or any(map(_is_meant_as_a_detail, keys)):
            self.label(name, _only(keys, OF_LABEL, at), group, at)
        else:
            self.group(name, {"labels": value}, group, at, at)

    def label(self, name: str, details: dict[str, Any], group: GroupPath, at: Location) -> None:
        entry = _entry(name, details, group, at)
        earlier = self.found.labels.setdefault(name, entry)
        if earlier != entry:
            where = f", first in {joined(earlier.group)}" if earlier.group else ""
            raise fault(f"'{name}' is given twice{where}. A label has one place.", *at)
        if len(self.found) > MAX_LABELS:
            raise fault(f"more labels than the limit of {MAX_LABELS}.", *at)
        self.require_own_name(name, group, at)

    def group(
        self, name: str, details: dict[str, Any], outer: GroupPath, at: Location, inside: Location
    ) -> None:
        path = (*outer, name)
        if len(path) > MAX_GROUP_DEPTH:
            raise fault(f"groups are nested deeper than the limit of {MAX_GROUP_DEPTH}.", *at)
        if split_path(name) != (name,):
            raise fault("nest groups by indenting them; a group's name cannot hold `>`.", *at)
        if path in self.found.groups:
            raise fault(f"the group '{name}' is given twice.", *at)
        if not details["labels"]:
            raise fault("this group has no labels.", *at)
        self.found.groups[path] = _entry(name, details, outer, at)
        self.require_own_name(name, outer, at)
        self.members(details["labels"], path, inside)

    def require_own_name(self, name: str, group: GroupPath, at: Location) -> None:
        label = self.found.labels.get(name)
        if label and label.group == group and (*group, name) in self.found.groups:
            raise fault(f"'{name}' is a label and a group. Move the label into the group.", *at)


def _is_meant_as_a_detail(key: str) -> bool:
    """A misspelt `definition` would otherwise turn its label into a group."""
    slips = difflib.get_close_matches(key, ["definition", "description", "example"], cutoff=0.85)
    return key in OF_LABEL or bool(slips)


def _only(keys: dict[str, Any], allowed: tuple[str, ...], at: Location) -> dict[str, Any]:
    for key in keys:
        if key not in allowed:
            advice = " A group's own labels go under `labels`." * (allowed == OF_LABEL)
            raise fault(unknown("key", key, allowed) + advice, *at, key)
    return keys


def _entry(name: str, details: dict[str, Any], group: GroupPath, at: Location) -> Entry:
    texts = {}
    for key in OF_LABEL:
        if isinstance(value := details.get(key), dict | list):
            raise fault("this should be text. Put quotes round it.", *at, key)
        texts[key] = "" if value is None else str(value)
    if len(texts["definition"]) > MAX_DEFINITION:
        message = f"the definition of '{name}' is over the limit of {MAX_DEFINITION} characters."
        raise fault(message, *at, "definition")
    text = texts["text"] or label_text(name)
    return Entry(text, group, texts["definition"].strip(), texts["example"])


def _names_a_table(given: object) -> bool:
    keys = {fold(key): value for key, value in given.items()} if isinstance(given, dict) else {}
    name = keys.get("table", given)
    return isinstance(name, str) and name.lower().endswith(TABLE_SUFFIXES)


def _read(given: object, info: ValidationInfo) -> Vocabulary:
    if isinstance(given, Vocabulary):
        return given
    if info.context and _names_a_table(given):
        given = read_label_table(given, info.context["sources"])
    elif isinstance(given, str):
        suffixes = ", ".join(TABLE_SUFFIXES)
        raise fault(f"list the labels, as `[a, b]`, or name a table of them ({suffixes}).")
    reader = _Reader()
    reader.members({} if given is None else given, (), ())
    return reader.found


Labels = Annotated[Vocabulary, PlainValidator(_read), PlainSerializer(Vocabulary.written)]
