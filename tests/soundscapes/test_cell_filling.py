import json
from collections import Counter, defaultdict

import numpy as np
import pytest

from earmark.base import EarmarkError
from earmark.soundscapes import plan
from earmark.soundscapes.complexity import measure
from tests.soundscapes.helpers import TEMPLATE, complexity, make_bank, study


def measured(scene):
    return complexity([event[:2] for event in scene["events"]], scene["duration"])


def by_cell(planned):
    cells = defaultdict(list)
    for scene in planned["scenes"]:
        cells[tuple(scene["levels"].values())].append(scene)
    return cells


def spread(counts, keys):
    return np.ptp([counts[key] for key in keys])


def assert_template_filled(planned, per_cell):
    cells = by_cell(planned)
    assert [len(scenes) for scenes in cells.values()] == [per_cell] * 6
    for (peak_level, gini_level), scenes in cells.items():
        for scene in scenes:
            peak, gini = measured(scene)
            assert (scene["polyphony"], scene["gini"]) == (peak, pytest.approx(gini, abs=1e-6))
            assert peak in {"low": [1], "mid": [2], "high": [3, 4]}[peak_level]
            assert (gini > 0.5) == (gini_level == "concentrated")
            assert all(0 <= event.onset < event.offset <= 10 for event in scene["events"])
        labels = Counter(event.label for scene in scenes for event in scene["events"])
        assert spread(labels, planned["info"]["labels"]) <= 1


def test_polyphony_and_gini_equal_the_sampled_definition():
    rng = np.random.default_rng(0)
    for _ in range(200):
        onsets, lengths = rng.integers(0, 60, (2, rng.integers(1, 9))) + np.array([[0], [1]])
        expected = complexity(np.c_[onsets, onsets + lengths] / 100, 1.2)
        assert measure(onsets, lengths, 120) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_template_is_filled_and_balanced_from_the_built_in_bank(tmp_path, seed):
    assert_template_filled(plan(study(tmp_path, TEMPLATE, seed=seed, per_cell=10)), 10)


def test_the_template_is_filled_from_short_real_clips(tmp_path, office_sounds):
    planned = plan(study(tmp_path, TEMPLATE, sounds=str(office_sounds), per_cell=40))
    assert_template_filled(planned, 40)
    clips = Counter(event.excerpt.file for scene in planned["scenes"] for event in scene["events"])
    assert len(clips) == 220
    assert max(clips.values()) <= np.mean(list(clips.values())) + 3
    in_order = [tuple(scene["levels"].values()) for scene in planned["scenes"][:40]]
    assert len(set(in_order)) == 6, "a scene's number must not tell its cell"


@pytest.mark.parametrize("seconds", [0.25, 5, 30])
def test_the_template_is_filled_from_very_short_or_long_clips(tmp_path, seconds):
    sounds = make_bank(tmp_path, classes=5, clips=2, seconds=seconds)
    assert_template_filled(plan(study(tmp_path, TEMPLATE, sounds=sounds)), 3)


def test_all_four_factors_at_once(tmp_path):
    between = TEMPLATE | {"event_count": [5, 8], "snr": {"soft": -6, "loud": [6, 12]}}
    cells = by_cell(plan(study(tmp_path, between, per_cell=4)))
    assert len(cells) == 24
    for (peak_level, gini_level, count, snr), scenes in cells.items():
        for scene in scenes:
            peak, gini = measured(scene)
            assert peak in {"low": [1], "mid": [2], "high": [3, 4]}[peak_level]
            assert (gini > 0.5) == (gini_level == "concentrated")
            assert len(scene["events"]) == int(count)
            assert all(e.snr == -6 if snr == "soft" else 6 <= e.snr <= 12 for e in scene["events"])
        labels = Counter(event.label for scene in scenes for event in scene["events"])
        assert len(labels) == 10
        assert spread(labels, labels) <= 1


def test_complexity_can_follow_distributions(tmp_path):
    settings = {"max_polyphony": ["choose", [1, 3]], "gini_polyphony": ["choose", [0.4, 0.7]]}
    found = [measured(s) for s in plan(study(tmp_path, per_cell=40, **settings))["scenes"]]
    assert {(peak, round(gini, 1)) for peak, gini in found} == {
        (1, 0.4),
        (1, 0.7),
        (3, 0.4),
        (3, 0.7),
    }
    assert all(min(abs(gini - 0.4), abs(gini - 0.7)) <= 0.02001 for _, gini in found)


def test_scapers_distributions_shape_the_events(tmp_path):
    planned = plan(
        study(
            tmp_path,
            sounds=make_bank(tmp_path, seconds=3),
            per_cell=60,
            event_count=["choose_weighted", [2, 5], [0.2, 0.8]],
            snr=["normal", 4, 2],
            event_time=["truncnorm", 3, 1, 2, 5],
            event_duration=["uniform", 0.6, 1.2],
            source_time=["choose", [0.5, 1]],
            protected_labels=["class0"],
        )
    )
    counts = Counter(len(scene["events"]) for scene in planned["scenes"])
    assert set(counts) == {2, 5}
    assert counts[5] > 2 * counts[2]
    events = [event for scene in planned["scenes"] for event in scene["events"]]
    snrs = [event.snr for event in events]
    assert (np.mean(snrs), np.std(snrs)) == pytest.approx((4, 2), abs=0.4)
    for event in events:
        assert 2 <= event.onset <= 5
        if event.label == "class0":
            assert event.excerpt[1:3] == pytest.approx((0, 3), abs=0.011)
        else:
            assert 0.58 <= event.excerpt.event_duration <= 1.2
            assert round(event.excerpt.source_time, 2) in (0.5, 1)


@pytest.mark.parametrize(
    ("rule", "count", "key"),
    [
        ("allow_repeated_label", 4, lambda e: e.label),
        ("allow_repeated_source", 9, lambda e: e.excerpt.file),
    ],
)
def test_repeat_rules_hold(tmp_path, rule, count, key):
    sounds = make_bank(tmp_path, classes=5, clips=2)
    settings = {rule: False, "event_count": count, "per_cell": 30}
    for scene in plan(study(tmp_path, sounds=sounds, **settings))["scenes"]:
        assert len(set(map(key, scene["events"]))) == count


def test_events_of_one_class_are_kept_apart(tmp_path):
    sounds = make_bank(tmp_path, classes=2)
    for scene in plan(study(tmp_path, sounds=sounds, event_count=6, per_cell=20))["scenes"]:
        spans = np.array([event[:2] for event in scene["events"] if event.label == "class0"])
        assert (spans[1:, 0] - spans[:-1, 1] >= 0.249).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"max_polyphony": 4, "event_count": 2},
            "4 events cannot sound at once.*Raise event_count",
        ),
        ({"event_count": 2, "gini_polyphony": [0, 0.3]}, "too little sound.*Raise event_count"),
        ({"event_count": 40, "max_polyphony": 1}, "too much sound.*Lower event_count"),
        ({"event_count": 4, "allow_repeated_label": False}, "allow_repeated_label: false.*only 3"),
        ({"event_count": 2, "max_polyphony": 1, "event_time": 3}, "Widen event_time"),
        ({"gini_polyphony": [0.99, 1]}, "too much sound"),
        ({"protected_labels": ["dog"]}, "no class 'dog'. It has class0"),
        ({"snr": ["choose", [-30, 40]], "per_cell": 10}, "too quiet to measure. Narrow snr"),
        ({"per_cell": 100_000, "duration": 3600}, "The limits are"),
    ],
)
def test_an_impossible_design_is_refused_with_what_to_change(tmp_path, settings, message):
    with pytest.raises(EarmarkError, match=message):
        plan(study(tmp_path, sounds=make_bank(tmp_path), **settings))


def test_a_refusal_names_the_cell(tmp_path):
    with pytest.raises(EarmarkError, match=r"max_polyphony = high, event_count = 2\)"):
        plan(study(tmp_path, {"max_polyphony": {"low": 1, "high": 3}, "event_count": [2]}))


@pytest.mark.parametrize(
    "settings",
    [
        {"max_polyphony": 2, "gini_polyphony": [0.2, 0.3]},
        {"max_polyphony": 3, "gini_polyphony": 0.8},
        {"gini_polyphony": [0, 0.4]},
    ],
)
def test_long_scenes_are_steered_too(tmp_path, settings):
    made = study(tmp_path, duration=900, sample_rate=8000, per_cell=1, **settings)
    (scene,) = json.loads(json.dumps(plan(made)))["scenes"]
    peak, gini = measured(scene)
    assert peak == settings.get("max_polyphony", peak)
    low, high = np.array(settings["gini_polyphony"]) + np.array([-0.02, 0.02])
    assert low <= gini <= high
