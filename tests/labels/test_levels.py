"""Scores and agreement at each level of the labels."""

import json
from dataclasses import replace

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from earmark.analysis import Dataset, agreement, write_export
from earmark.analysis.hierarchy import RegionsAt
from earmark.analysis.scores import Scoring
from earmark.analysis.tag_hierarchy import TagsAt
from earmark.analysis.tags import Tags
from earmark.report.parts import Study
from earmark.report.sections import hierarchy
from tests.analysis.studies import simulate
from tests.analysis.test_tags import drawn, tagged

GROUPS = {
    "gull": ["animals", "birds"],
    "crow": ["animals", "birds"],
    "dog": ["animals"],
    "drill": ["machines"],
    "saw": ["machines"],
}
OUTERMOST = {label: path[0] for label, path in GROUPS.items()} | {"rain": "rain"}


@pytest.fixture(scope="module")
def data():
    """Half of the birds are taken for each other, and nothing else is confused."""
    clean = simulate(between={"help": ["no", "yes"]}, per_cell=4, labels=list(OUTERMOST))
    regions = clean.annotations.copy()
    swapped = regions["label"].replace({"gull": "crow", "crow": "gull"})
    regions["label"] = swapped.where(np.arange(len(regions)) % 2 == 0, regions["label"])
    return clean.replace(replace(clean.info, label_groups=GROUPS), annotations=regions)


def test_a_level_scores_as_a_study_with_those_labels_would(data):
    renamed = {
        name: data.tables[name].replace({"label": OUTERMOST}) for name in ("events", "annotations")
    }
    coarse, level = data.replace(**renamed), RegionsAt(Scoring(data), 1)
    pd.testing.assert_frame_equal(level.by(["help"]), Scoring(coarse).by("help"))
    pd.testing.assert_frame_equal(level.agreement(), agreement.event_agreement(coarse))


def test_the_rest_of_a_group_is_not_held_against_an_answer(data):
    gulls = data.events[data.events["label"] == "gull"]
    key = ["participant", "stimulus", "position"]
    perfect = data.trials[key].merge(gulls[["stimulus", "onset", "offset", "label"]])
    asked = data.replace(
        trials=data.trials.assign(labels=json.dumps(["gull"])), annotations=perfect
    )
    assert RegionsAt(Scoring(asked), 1).by()["segment_f"][0] == 1


def test_an_export_s_report_finds_where_the_confusion_is(data, tmp_path):
    write_export(data, tmp_path / "out", "csv")
    section = hierarchy.of_regions(Study(Dataset.load(tmp_path / "out")))
    tables = {block.name: block.rows for block in section.blocks if block.kind == "table"}
    levels = tables["hierarchy_levels"]
    assert list(levels["classes"]) == [3, 5, 6]
    assert levels["segment_f"][2] == Scoring(data).by()["segment_f"][0]
    for column in ("segment_f", "alpha"):
        assert levels[column][1] > levels[column][2] + 0.05
    precision = tables["hierarchy_level_2"].set_index("label")["segment_precision"]
    assert precision["animals > birds"] > 0.85
    assert list(tables["hierarchy_by_condition"]["level"]) == ["no", "yes"]


def test_without_a_truth_there_is_still_agreement(data):
    section = hierarchy.of_regions(Study(data.replace(events=data.events.head(0))))
    (levels,) = (b.rows for b in section.blocks if getattr(b, "name", "") == "hierarchy_levels")
    assert "segment_f" not in levels
    assert levels["alpha"].notna().all()
    assert hierarchy.of_regions(Study(simulate(per_cell=2))) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_group_is_tagged_when_any_of_its_labels_is(seed):
    rng, true, said = drawn(seed)
    said[rng.random(said.shape) < 0.1] = "not sure"
    data = tagged(said, true)
    birds = {"owl": ["birds"], "Wren, song": ["birds"]}
    data = data.replace(replace(data.info, label_groups=birds))
    level, members = TagsAt(Tags(data), 1), [[0], [1, 2], [3]]

    def merged(flags):
        return np.stack([flags[..., own].any(axis=-1) for own in members], axis=-1)

    yes, actual = merged(said == "yes"), np.tile(merged(true), (len(said), 1))
    expected = metrics.f1_score(actual, yes.reshape(-1, 3), average="micro")
    assert level.by()["clip_f"][0] == pytest.approx(expected)
    votes = np.where(yes, 1, np.where(merged(said == "not sure"), np.nan, 0))
    alpha = level.class_agreement().set_index("label")["alpha"]["birds"]
    assert alpha == pytest.approx(krippendorff.alpha(votes[..., 1], level_of_measurement="nominal"))
    levels = hierarchy.of_tags(Study(data)).blocks[1].rows
    assert list(levels["clip_f"]) == pytest.approx([expected, Tags(data).by()["clip_f"][0]])
