import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from mir_eval.transcription import match_notes

from earmark.analysis import Dataset, StudyInfo, searches
from earmark.analysis.overhead import overhead_of
from earmark.report import build_report
from earmark.report.parts import Study
from earmark.report.sections.search import build

TARGETS = 10
EASY = "It was <b>easy</b> $x$."


def log_of(*events):
    rows = [(t, kind, start, end, json.dumps(detail)) for t, kind, start, end, detail in events]
    return pd.DataFrame(rows, columns=["t", "type", "start", "end", "detail"])


def planted(people=12, between=False):
    """By ear a find takes 60 s, at 1.5 s a second of audio. With suggestions: 12 s, at 6 s."""
    onsets = 20.0 + 40 * np.arange(TARGETS)
    events = pd.DataFrame(
        {"stimulus": "s1", "onset": onsets, "offset": onsets + 2, "label": "knock"}
    )
    events["oracle_earmark"] = 2.0 * np.arange(1, TARGETS + 1)
    participants, trials, regions, log, answers = [], [], [], [], []
    for number in range(people):
        who, slowness = {"participant": f"p{number}"}, 1 + (number - (people - 1) / 2) / 100
        interfaces = ["manual", "interactive"][:: 1 if number % 2 else -1][: 1 if between else 2]
        participants.append(who | ({"interface": interfaces[0]} if between else {}))
        answers.append(who | {"question": "experience", "value": "Yes" if number < 5 else "No"})
        for position, interface in enumerate(interfaces, 1):
            manual = interface == "manual"
            trial = who | {"position": position, "stimulus": "s1", "role": "main"}
            trials.append(
                trial
                | {"seconds": 700, "block": position, "task_type": "search", "target": "knock"}
                | {"suggestions": "none" if manual else "earmark"}
                | ({} if between else {"interface": interface})
            )
            rating = (0.3 if manual else 0.7) + number / 100 * position
            condition = {"block": position, "interface": interface}
            answers.append(who | condition | {"question": "easy", "value": str(rating)})
            for count, onset in enumerate(onsets, 1):
                at = count * (60 if manual else 12) * slowness
                regions.append(
                    trial | {"onset": onset, "offset": onset + 2, "label": "knock", "at": at}
                )
                if manual:
                    heard = {"start": 40 * count - 40, "end": 40 * count, "type": "pause"}
                    heard["detail"] = json.dumps({"rate": 1 / 1.5 / slowness})
                else:
                    heard = {"start": onset, "end": onset + 2, "type": "accept"}
                    heard["detail"] = json.dumps({"suggestion": f"{(count + 1) // 2}.{count}"})
                log.append(trial | heard | {"t": at})
    questions = [
        {"id": "easy", "type": "slider", "text": EASY, "per_block": True},
        {"id": "experience", "type": "single", "text": "Done this?", "options": ["Yes", "No"]},
    ]
    factor = {"between" if between else "within": {"interface": ["manual", "interactive"]}}
    tables = {"participants": participants, "trials": trials, "annotations": regions}
    tables |= {
        "interactions": log,
        "answers": answers,
        "stimuli": [{"stimulus": "s1", "duration": 400}],
    }
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    info = StudyInfo("planted", questions=questions, simulated=True, **factor)
    return Dataset(info, events=events, **frames)


def test_both_edges_must_be_within_a_second_and_a_target_counts_once():
    truth = [(10, 12), (20, 22), (30, 32)]
    regions = [(11, 13), (10, 12), (20, 23.1), (28.9, 32)]
    assert list(searches.times_found(truth, regions, [50, 40, 5, 6])) == [40]
    assert (
        len(searches.times_found([], regions, [1] * 4))
        == len(searches.times_found(truth, [], []))
        == 0
    )


@pytest.mark.parametrize("seed", range(20))
def test_at_every_moment_as_many_are_found_as_mir_eval_matches(seed):
    rng = np.random.default_rng(seed)
    truth, regions = (
        rng.uniform(0, 10, (n, 1)) + np.c_[[0] * n, rng.uniform(0.2, 2, n)] for n in (8, 10)
    )
    at = rng.uniform(0, 100, 10)
    times = searches.times_found(truth, regions, at)
    for moment in at:
        so_far = regions[at <= moment]
        tolerances = {"onset_tolerance": 1, "offset_ratio": 0, "offset_min_tolerance": 1}
        matched = match_notes(truth, np.ones(8), so_far, np.ones(len(so_far)), **tolerances)
        assert (times <= moment).sum() == len(matched)


def test_a_goal_never_reached_is_infinitely_late():
    assert searches.time_to(0.8, np.arange(1.0, 16), 18) == 15
    assert searches.time_to(0.8, np.arange(1.0, 15), 18) == math.inf
    assert searches.time_to(0.8, np.arange(1.0, 16), 15) == 12
    assert searches.quantile([1, 2, math.inf, math.nan]) == 2
    assert searches.quantile([1, 2, math.inf, math.inf]) == math.inf
    assert searches.quantile([1, 2, 4, 8], 0.25) == np.quantile([1, 2, 4, 8], 0.25)


def test_listening_at_double_speed_costs_half_a_second_a_second():
    assert overhead_of(log_of((310, "pause", 0, 600, {"rate": 2}))) == pytest.approx((600, 0.5))
    assert math.isnan(overhead_of(log_of())[1])


def test_context_replays_and_corrections_add_no_audio():
    log = log_of(
        (2, "pause", 9.5, 11, {"suggestion": "1.1"}),
        (4, "reject", 10, 10.5, {}),
        (12, "accept", 20, 21, {"onset": 20, "offset": 22}),
        (30, "accept", 10, 10.5, {}),
        (40, "pause", 20, 22, {"rate": 1}),
    )
    assert overhead_of(log) == pytest.approx((3, 4))


@pytest.mark.parametrize("seed", range(20))
def test_audio_verified_is_the_union_of_what_was_played(seed):
    rng = np.random.default_rng(seed)
    spans = [(start, start + rng.integers(1, 9)) for start in rng.integers(0, 60, 15)]
    log = log_of(*((10 * n + 10, "pause", a, b, {}) for n, (a, b) in enumerate(spans)))
    assert overhead_of(log)[0] == len({second for a, b in spans for second in range(a, b)})


def test_planted_times_and_overheads_come_back():
    scores = searches.score_searches(planted())
    medians = scores.groupby("interface")[["time_to_80", "overhead", "oracle_to_80"]].median()
    assert list(medians.loc["interactive"]) == pytest.approx([96, 6, 16])
    assert list(medians.loc["manual"])[:2] == pytest.approx([480, 1.5])
    manual = scores[scores["interface"] == "manual"]
    curve = searches.curve(manual, searches.clock(scores)).set_index("seconds")
    assert list(curve.loc[[0, 55, 70, 330, 700], "median"]) == pytest.approx([0, 0, 0.1, 0.5, 1])


def test_oracle_and_overhead_predict_the_planted_time():
    scores = searches.score_searches(planted())
    (row,) = searches.predictions(scores).to_dict("records")
    assert (row["predicted"], row["observed"]) == pytest.approx((96, 96))
    assert (row["predicted_by_ratio"], row["oracle_share"]) == pytest.approx((64, 0.05))


@pytest.mark.parametrize(("between", "patterns"), [(False, 2**12), (True, math.comb(12, 6))])
def test_the_test_suits_the_design(between, patterns):
    scores = searches.score_searches(planted(between=between))
    test = searches.compare(scores, ["manual", "interactive"], paired=not between).iloc[0]
    # Manual is slower in every comparison, and only its mirror image is as extreme.
    assert (test["measure"], test["effect"]) == ("time_to_80", 1)
    assert test["p"] == pytest.approx(2 / patterns)


def test_the_report_states_the_planted_figures(tmp_path):
    results = build_report(planted(), tmp_path)
    search = results["search"]
    assert [row["time_to_80"] for row in search["search_times"]] == pytest.approx([480, 96])
    assert search["search_overhead"][1]["ratio"] == pytest.approx(4)
    assert [row["searches"] for row in search["search_experience"]] == [5, 5, 7, 7]
    assert "unsupported" not in search
    assert any("5.0 times as long" in sentence for sentence in results["findings"])
    assert "<b>easy" not in (tmp_path / "report.html").read_text()
    assert len(list(tmp_path.glob("figures/search_*.svg"))) == 8
    (rounds,) = search["search_rounds"]
    assert (rounds["interface"], rounds["rounds"], rounds["rounds_to_all"]) == ("interactive", 5, 5)
    ratios = pd.read_csv(tmp_path / "tables/search_overhead_ratios.csv")["ratio"]
    assert list(ratios) == pytest.approx([4] * 12)
    curves = pd.read_csv(tmp_path / "tables/search_time_taken.csv")
    slopes = (curves["seconds"] / curves["verified"]).groupby(curves["interface"]).mean()
    assert curves["participant"].nunique() == 1
    assert slopes["interactive"] / slopes["manual"] == pytest.approx(4)


@pytest.mark.parametrize(
    "lacking",
    [
        lambda d: d.replace(annotations=d.annotations[:0], interactions=d.interactions[:0]),
        lambda d: d.replace(events=d.events[:0], answers=d.answers[:0]),
        lambda d: d.exclude(d.people["participant"][1:], "to leave one"),
        lambda d: d.exclude(d.people["participant"], "to leave none"),
    ],
    ids=["nothing marked", "no truth", "one person", "nobody"],
)
def test_thin_data_give_a_section_without_made_up_figures(lacking):
    section = build(Study(lacking(planted(4))))
    for block in section.blocks:
        if block.kind == "figure":
            block.draw(Figure())
    assert section.blocks
    assert not re.search(r"\b(nan|inf)\b|–", " ".join(section.findings))
