"""Agreement on ratings, matching regions to events, and tables of ratings."""

import krippendorff
import numpy as np
import pandas as pd
import pytest

from earmark.analysis import Dataset, StudyInfo
from earmark.analysis.answer_summaries import agreement, counts, summary
from earmark.analysis.task_answers import about_clips, about_regions
from earmark.base import EarmarkError
from earmark.report.parts import Study
from earmark.report.sections.task_answers import of_clips, of_regions

LEVELS = {"pleasant": "ordinal", "level": "interval", "place": "nominal"}


def rated(seed):
    """A row for each simulated person and clip, with a fifth of the answers left out."""
    rng = np.random.default_rng(seed)
    table = pd.merge(
        pd.DataFrame({"participant": [f"p{n}" for n in range(6)]}),
        pd.DataFrame({"stimulus": [f"s{n}" for n in range(10)], "quality": rng.normal(size=10)}),
        how="cross",
    )
    felt = table.pop("quality").to_numpy() + rng.normal(0, 0.7, (3, len(table)))
    answers = {
        "pleasant": pd.Series(np.digitize(felt[0], [-1.5, -1, 0, 0.2]) + 1, dtype="Int64"),
        "level": pd.Series((60 + 5 * felt[1]).round(1)),
        "place": pd.Series(np.array(["park", "road", "shop"])[np.digitize(felt[2], [-0.5, 0.5])]),
    }
    table["site"] = np.where(table["stimulus"] < "s5", "north", "south")
    return table.assign(**{n: own.where(rng.random(len(own)) > 0.2) for n, own in answers.items()})


def load(tmp_path, table, **options):
    table.to_csv(tmp_path / "ratings.csv", index=False, **options)
    return Dataset.load(tmp_path / "ratings.csv")


@pytest.mark.parametrize("seed", range(3))
def test_alpha_is_the_librarys_from_a_long_or_a_wide_table(tmp_path, seed):
    wide = rated(seed)
    wide.loc[0, "site"] = "North."
    long = wide.melt(["participant", "stimulus", "site"], var_name="Scale", value_name="Rating")
    for data in (load(tmp_path, wide, sep=";", decimal=","), load(tmp_path, long.dropna())):
        assert data.info.factors == {"site": ["north", "south"]}
        found = agreement(about_clips(data)).set_index("question")
        assert dict(found["level"]) == LEVELS
        for name, level in LEVELS.items():
            numbers = (
                wide[name].map({"park": 1, "road": 2, "shop": 3}) if name == "place" else wide[name]
            )
            matrix = numbers.to_numpy(float, na_value=np.nan).reshape(6, 10)
            alpha = krippendorff.alpha(matrix, level_of_measurement=level)
            assert found.at[name, "alpha"] == pytest.approx(alpha)
            assert found.at[name, "low"] < alpha < found.at[name, "high"]


def test_one_clip_under_several_systems_is_several_trials(tmp_path):
    rows = [
        (person, clip, system, score + len(person) + len(clip))
        for person in ("Al", "Bea", "Cleo")
        for clip in ("x.wav", "yy.wav")
        for system, score in (("anchor", 20), ("codec", 70))
    ]
    wide = pd.DataFrame(rows, columns=["Listener", "Item", "System", "Score"])
    mushra = wide.set_axis(["session_uuid", "trial_id", "rating_stimulus", "rating_score"], axis=1)
    for table in (wide, wide.assign(question="score"), mushra.assign(rating_time=range(12))):
        answers = about_clips(load(tmp_path, table))
        (question,) = answers.questions
        means = summary(answers, question)
        assert list(means["condition"]) == ["anchor", "codec"] and list(means["n"]) == [6, 6]
        assert means["mean"].diff().iloc[1] == 50


def test_worded_scales_are_ordered_and_remarks_stay_text(tmp_path):
    table = rated(0)[["participant", "stimulus"]].assign(
        quality=["Good", "poor", "excellent"] * 20, comment=["call Ann", "", "fine", ""] * 15
    )
    answers = about_clips(load(tmp_path, table))
    quality, comment = answers.questions
    assert list(counts(answers, quality)["n"]) == [0, 20, 0, 20, 20]
    assert comment["type"] == "text"


def test_a_slip_in_a_column_of_numbers_is_named(tmp_path):
    table = rated(0).astype({"pleasant": object})
    table.loc[3, "pleasant"] = "4?"
    with pytest.raises(EarmarkError, match=r"line 5: pleasant is '4\?'"):
        load(tmp_path, table)


@pytest.mark.parametrize("has_truth", [True, False])
def test_regions_are_matched_to_events_even_where_a_class_repeats(has_truth):
    events = pd.DataFrame({"onset": [1, 4, 7], "offset": [2, 5, 8], "size": ["1", "3", "5"]})
    events = events.assign(stimulus="s", label="dog")
    people = pd.DataFrame({"participant": list("abc")})
    regions = people.assign(late=[0, 0.1, 0.3]).merge(events, how="cross")
    regions["onset"] += regions.pop("late")
    stray = regions[:2].assign(onset=[1.4, 9], offset=[2.2, 9.5], size="4")
    question = {"id": "size", "type": "likert", "points": 5, "text": "How big?"}
    data = Dataset(
        StudyInfo("dogs", task_questions={"annotate": [question]}),
        participants=people,
        trials=people.assign(stimulus="s"),
        annotations=pd.concat([stray, regions]),
        events=events.drop(columns="size") if has_truth else None,
    )
    answers = about_regions(data)
    assert summary(answers, question).at[0, "n"] == 11
    assert list(agreement(answers).loc[0, ["units", "n", "alpha"]]) == [3, 9, 1]


@pytest.mark.parametrize("seed", range(12))
def test_thin_or_uniform_answers_are_all_counted(seed):
    """Simulated: few people or none, few clips, skipped answers, and answers that never vary."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(rng.integers(1, 7))]})
    people["aid"] = rng.choice(["on", "off"], len(people))
    people["status"] = rng.choice(["completed", "lapsed"], len(people), p=[0.8, 0.2])
    clips = pd.DataFrame({"stimulus": list("abc")[: rng.integers(1, 4)]})
    trials = people[["participant"]].merge(clips, how="cross")
    trials = trials.assign(position=trials.index, role="main", attempt=1)
    values = [str(point) for point in range(1, rng.choice([2, 4]))]
    kinds = {"a": "likert", "b": "slider", "c": "single"}
    asked = [{"id": n, "type": kind, "text": n, "points": 3} for n, kind in kinds.items()]
    asked[2]["options"] = ["1", "2", "3"]
    given = trials.assign(**{n: rng.choice([*values, ""], len(trials)) for n in kinds})
    ratings = given.melt(list(trials.columns), var_name="question").query("value != ''")
    info = StudyInfo("thin", between={"aid": ["on", "off"]} if seed % 3 else {})
    info.task_questions = {"rate": asked, "annotate": asked}
    data = Dataset(
        info,
        participants=people,
        trials=pd.concat([trials.assign(task_type="rate", attempt=2), trials]),
        annotations=given.assign(onset=1, offset=2, label="dog"),
        extra={"ratings": ratings.assign(attempt=2)} if len(ratings) else None,
    )
    expected = len(ratings.merge(data.people[["participant"]]))
    for section in (of_clips(Study(data)), of_regions(Study(data))):
        names = ("clip_ratings", "clip_choices", "region_ratings", "region_choices")
        tables = [block.rows for block in section.blocks if getattr(block, "name", "") in names]
        assert sum(table["n"].sum() for table in tables) == expected
