"""Answers at a level of the labels' hierarchy, where all the labels of a group count as one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import pandas as pd

from earmark.analysis import agreement
from earmark.analysis.dataset import Dataset
from earmark.analysis.offers import offered_labels
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import Ints
from earmark.base.label_groups import class_at


class Level(Protocol):
    """Each raises `Unsupported` where the data cannot give it."""

    def by(self, columns: Sequence[str] = ()) -> pd.DataFrame: ...
    def by_class(self) -> pd.DataFrame: ...
    def agreement(self) -> pd.DataFrame: ...
    def class_agreement(self) -> pd.DataFrame: ...


def classes_at(data: Dataset, level: int, labels: list[str]) -> tuple[Ints, list[str]]:
    """The classes of a level, and each label's place among them."""
    names = [class_at(data.info.label_groups, level, label) for label in labels]
    code, classes = pd.factorize(pd.Series(names, dtype=object))
    return code, list(classes)


class RegionsAt:
    """The scores and agreement of marked regions. Level 1 has the outermost groups."""

    def __init__(self, of_labels: Scoring, level: int) -> None:
        self._of_labels, data = of_labels, of_labels.data
        self._code, classes = classes_at(data, level, data.labels)
        merged = {label: classes[code] for label, code in zip(data.labels, self._code, strict=True)}
        offers = {
            text: json.dumps(sorted({merged.get(label, label) for label in offered_labels(text)}))
            for text in data.trials["labels"].unique()
        }
        self._data = data.replace(
            replace(data.info, labels=classes, label_groups={}),
            trials=data.trials.assign(labels=data.trials["labels"].map(offers)),
            events=data.events.assign(label=data.events["label"].map(merged)),
            annotations=data.annotations.assign(label=data.annotations["label"].map(merged)),
            interactions=data.interactions.head(0),
        )

    @cached_property
    def scoring(self) -> Scoring:
        scoring, truth = replace(self._of_labels, data=self._data), self._of_labels.truth
        # A trial that offered part of a group did not ask for the events of the rest.
        scoring.truth = truth.assign(code=self._code[truth["code"]])
        return scoring

    def by(self, columns: Sequence[str] = ()) -> pd.DataFrame:
        return self.scoring.by(columns)

    def by_class(self) -> pd.DataFrame:
        return self.scoring.by_class()

    def agreement(self) -> pd.DataFrame:
        return agreement.event_agreement(self._data)

    def class_agreement(self) -> pd.DataFrame:
        return agreement.class_agreement(self._data)
