"""Reads a study's YAML into models, and turns each fault into a message with its line."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Self

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from earmark.base import EarmarkError
from earmark.design.section import Location, fold
lazy from earmark.formats.tables import read_text

MAX_TEXT_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH}."
YAML_ADVICE = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "A no-break space, as copied from a web page, stands here or just above: retype it.",
    "```": "Remove the lines of ``` round the file.",
    "": "Check the indentation, and put quotes round text that holds a colon.",
}


@dataclass(frozen=True)
class Problem:
    file: str
    line: int
    field: str
    message: str

    def __str__(self) -> str:
        where = f", {self.field}" if self.field else ""
        return f"{self.file}, line {self.line}{where}: {self.message}"


class StudyFileError(EarmarkError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems

    def __reduce__(self) -> tuple[type[Self], tuple[Problem, ...]]:
        return type(self), self.problems


@dataclass
class Sources:
    """A study's text files by name: those given, and those read from `folder` on demand."""

    texts: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None

    def read_table(self, name: str) -> str:
        """As `read`, in whichever encoding a spreadsheet chose."""
        if name not in self.texts:
            self.texts[name] = table_text(self._path(name))
        if "\0" in self.texts[name]:
            raise ValueError(f"{name} is not text. Save it as CSV.")
        return self.read(name)

    def read(self, name: str) -> str:
        if name not in self.texts:
            self.texts[name] = self._from_folder(name)
        if len(self.texts[name]) > MAX_TEXT_BYTES:
            raise ValueError(f"{name} is over the limit of {MAX_TEXT_BYTES // 1000} kB.")
        return self.texts[name]

    def _path(self, name: str) -> Path:
        if not stays_inside(name):
            raise ValueError(f"{name} must be inside the study's folder.")
        if self.folder is None or not (self.folder / name).is_file():
            raise ValueError(f"there is no file '{name}' in the study's folder.")
        return self.folder / name

    def _from_folder(self, name: str) -> str:
        try:
            with self._path(name).open(encoding="utf-8-sig") as file:
                return file.read(MAX_TEXT_BYTES + 1)
        except UnicodeDecodeError:
            raise ValueError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def table_text(path: Path) -> str:
    """A file that is sure to be over the limit is not read. A character takes up to 4 bytes."""
    if path.stat().st_size > 4 * MAX_TEXT_BYTES:
        return " " * (MAX_TEXT_BYTES + 1)
    return read_text(path).replace("\r\n", "\n")


def stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


class WrittenFloat(float):
    """Keeps its spelling, for the places where `1.10` is a name."""

    text: str

    def __str__(self) -> str:
        return self.text


def _scalar(node: yaml.ScalarNode) -> object:
    # YAML 1.1 would make the options `yes` and `no` booleans, and `010` eight.
    text: str = node.value
    if node.style:
        return text
    if re.fullmatch(r"[-+]?(0|[1-9]\d{0,30})", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.\d*|\.\d+)", text) and math.isfinite(float(text)):
        number = WrittenFloat(text)
        number.text = text
        return number
    return {"": None, "~": None, "null": None, "true": True, "false": False}.get(text, text)


class Document:
    """One YAML file's values, and the line on which each stands."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.lines: dict[Location, int] = {(): 1}
        try:
            self._check_depth(text)
            root = yaml.compose(text, Loader=yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            began = error.context_mark
            since = f", {error.context} from line {began.line + 1}" if began else ""
            near = (
                "\n".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]) if mark else ""
            )
            advice = next(advice for sign, advice in YAML_ADVICE.items() if sign in near)
            message = f"this is not valid YAML. {advice} ({error.problem}{since}.)"
            raise self._refuse(mark.line + 1 if mark else 1, message) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise self._refuse(line, "this line holds a control character.") from None
        self.value = None if root is None else self._convert(root, ())

    def _check_depth(self, text: str) -> None:
        # The composer recurses in C, where too deep a file would crash the process.
        depth = 0
        for event in yaml.parse(text, Loader=yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH and event.start_mark:
                raise self._refuse(event.start_mark.line + 1, TOO_DEEP)

    def _refuse(self, line: int, message: str) -> StudyFileError:
        return StudyFileError(Problem(self.name, line, "", message))

    def _convert(self, node: yaml.Node, at: Location) -> object:
        line = node.start_mark.line + 1
        self.lines.setdefault(at, line)
        if len(at) > MAX_DEPTH:
            raise self._refuse(line, TOO_DEEP)
        if len(self.lines) > MAX_VALUES:
            raise self._refuse(line, f"more values than the limit of {MAX_VALUES}.")
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*at, index)) for index, item in enumerate(node.value)]
        mapping = {}
        for key, item in node.value:
            line, below = key.start_mark.line + 1, (*at, fold(key.value))
            if not isinstance(key, yaml.ScalarNode):
                raise self._refuse(line, "a key must be plain text.")
            if below in self.lines:
                first = self.lines[below]
                raise self._refuse(line, f"'{key.value}' is given twice, first on line {first}.")
            self.lines[below] = line
            mapping[key.value] = self._convert(item, below)
        return mapping

    def parse[Model: BaseModel](self, model: type[Model], context: Mapping[str, Any]) -> Model:
        try:
            return model.model_validate(self.value, context=context)
        except ValidationError as error:
            problems = {self._problem(details): None for details in error.errors()}
            raise StudyFileError(*sorted(problems, key=lambda p: p.line)[:20]) from None

    def _problem(self, details: ErrorDetails) -> Problem:
        location = (*details["loc"], *details.get("ctx", {}).get("at", ()))
        at: Location = ()
        # pydantic's locations also name union members, which stand on no line.
        for part in location:
            below = (*at, part if isinstance(part, int) else fold(part))
            at = below if below in self.lines else at
        named = (*at, location[-1]) if details["type"] == "missing" else at
        path = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in named)
        return Problem(self.name, self.lines[at], path.lstrip("."), _explain(details))


def _explain(details: ErrorDetails) -> str:
    if details["type"] == "missing":
        return "this is required."
    message = details["msg"].removeprefix("Value error, ")
    if details["type"] in ("earmark", "value_error"):
        return message
    if details["type"] in ("model_type", "dict_type"):
        message = "Input should be a set of `key: value` lines"
    given = details["input"]
    shown = "" if isinstance(given, dict | list) else f", not {str(given)[:60]!r}"
    return message.replace("Input should", "should", 1) + shown.replace("'None'", "empty") + "."
