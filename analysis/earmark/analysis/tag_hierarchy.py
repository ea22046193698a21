"""Clip labels at a level of the labels' hierarchy."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import pandas as pd

from earmark.analysis import tag_votes
from earmark.analysis.hierarchy import classes_at
from earmark.analysis.tag_answers import ANSWERS, FOR_A_GROUP
from earmark.analysis.tags import UNASKED, Flags, Tags


class TagsAt:
    """The scores and agreement of clip labels. Level 1 has the outermost groups."""

    def __init__(self, of_labels: Tags, level: int) -> None:
        code, classes = classes_at(of_labels.data, level, of_labels.labels)
        order = np.argsort(code, kind="stable")
        starts = np.searchsorted(code[order], np.arange(len(classes)))

        def in_any(flags: Flags) -> Flags:
            return np.asarray(np.logical_or.reduceat(flags[:, order], starts, axis=1))

        answers = [ANSWERS.index(answer) for answer in FOR_A_GROUP]
        said = np.select([in_any(of_labels.said == answer) for answer in answers], answers, UNASKED)
        self._tags = tags = copy(of_labels)
        vars(tags).pop("scored", None)
        tags.labels, tags.said, tags.true = classes, said.astype(np.int8), in_any(of_labels.true)

    def by(self, columns: Sequence[str] = ()) -> pd.DataFrame:
        return self._tags.by(columns)

    def by_class(self) -> pd.DataFrame:
        return self._tags.by_class()

    def agreement(self) -> pd.DataFrame:
        return tag_votes.tag_agreement(self._tags)

    def class_agreement(self) -> pd.DataFrame:
        return tag_votes.class_agreement(self._tags)
