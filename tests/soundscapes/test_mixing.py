import json
import subprocess
from pathlib import Path

import jams
import numpy as np
import pytest
import soundfile

from earmark.soundscapes import finish, generate, generate_extras, plan, render
from tests.soundscapes.helpers import (
    RATE,
    TEMPLATE,
    contents,
    lufs,
    make_bank,
    study,
    tables,
    tone,
    write,
)

PEER = Path(__file__).resolve().parents[2] / ".peers/scaper/bin/python"


def assert_true_to_the_stems(out, ref_db=-36):
    stimuli, events = tables(out)
    ref_db += json.loads((out / "set.json").read_text())["gain_db"]
    for name in stimuli["stimulus"]:
        mix, rate = soundfile.read(out / f"{name}.wav")
        total, _ = soundfile.read(out / f"{name}_events/background.wav")
        assert lufs(total, rate) == pytest.approx(ref_db, abs=0.02)
        assert np.abs(mix).max() < 0.99
        for event in events[events["stimulus"] == name].itertuples():
            stem, _ = soundfile.read(out / f"{name}_events/{event.event}.wav")
            total += stem
            span = slice(round(event.onset * rate), round(event.offset * rate))
            own, rest = lufs(stem[span], rate), mix - stem
            assert not stem[: max(0, span.start - 1)].any()
            assert own - ref_db == pytest.approx(event.snr, abs=0.3)
            assert own - lufs(rest, rate) == pytest.approx(event.eslr_f, abs=0.05)
            assert own - lufs(rest[span], rate) == pytest.approx(event.eslr_l, abs=0.05)
        assert np.abs(total - mix).max() < 2**-15


@pytest.mark.parametrize(
    "settings",
    [
        {"reverb": 0.2},
        {"reverb": 1, "background": "pink", "sample_rate": 22050},
        {"event_duration": [0.06, 0.7], "source_time": [0, 1], "snr": [-12, 12]},
        {"pitch_shift": [-4, 4], "time_stretch": [0.6, 1.6], "reverb": 0.3},
        {"duration": 95, "event_count": 40, "per_cell": 1, "sample_rate": 8000, "reverb": 0.6},
    ],
)
def test_stems_sum_to_the_mix_and_eslr_agrees_with_pyloudnorm(tmp_path, settings):
    generate(study(tmp_path, **settings), tmp_path / "out", stems=True, page=False)
    assert_true_to_the_stems(tmp_path / "out")


def test_eslr_agrees_on_real_sounds(tmp_path, office_sounds):
    settings = {"sounds": str(office_sounds), "reverb": 0.2, "sample_rate": 44100, "per_cell": 1}
    generate(study(tmp_path, TEMPLATE, **settings), tmp_path / "out", stems=True, page=False)
    assert_true_to_the_stems(tmp_path / "out")


@pytest.mark.parametrize(("seconds", "duration"), [(1.37, 10), (25, 10), (540, 40)])
def test_a_background_folder_is_looped_cut_or_streamed(tmp_path, seconds, duration):
    rng = np.random.default_rng(0)
    for name in ("street/a.wav", "b.flac"):
        swell = np.linspace(0.02, 0.2, int(seconds * 8000))
        write(tmp_path / "under" / name, rng.uniform(-1, 1, len(swell)) * swell, 8000)
    made = study(tmp_path, background="under", duration=duration, per_cell=2, sample_rate=8000)
    planned = generate(made, tmp_path / "out", stems=True, page=False)
    assert {scene["file"] for scene in planned["scenes"]} == {"street/a.wav", "b.flac"}
    assert_true_to_the_stems(tmp_path / "out")


def test_one_gain_keeps_every_scene_from_clipping(tmp_path):
    made = study(tmp_path, {"snr": [0, 25]}, ref_db=-15, max_polyphony=3, reverb=0.5)
    planned = generate(made, tmp_path / "out", stems=True, page=False)
    assert planned["info"]["gain_db"] < -15
    assert_true_to_the_stems(tmp_path / "out", -15)


def test_an_onset_is_where_the_sound_begins(tmp_path):
    hiss = np.random.default_rng(0).normal(0, 3e-4, RATE * 3) + 0.05
    hiss[19234:][: RATE * 7 // 10] += tone(0.7)
    write(tmp_path / "bank/beep/padded.wav", hiss)
    generate(study(tmp_path, sounds="bank", event_count=1), tmp_path / "out", stems=True)
    for event in tables(tmp_path / "out")[1].itertuples():
        stem, _ = soundfile.read(tmp_path / f"out/{event.stimulus}_events/1.wav")
        loud = np.flatnonzero(np.abs(stem) > 0.5 * np.abs(stem).max()) / RATE
        assert (loud[0], loud[-1]) == pytest.approx((event.onset, event.offset), abs=0.02)
        assert event.offset - event.onset == pytest.approx(0.7, abs=0.02)


def test_an_excerpt_never_starts_or_ends_in_a_pause(tmp_path):
    write(tmp_path / "bank/beep/gapped.wav", np.r_[tone(0.4), np.zeros(2 * RATE), tone(0.4)])
    settings = {"source_time": [0, 2.5], "event_duration": 1, "event_count": 1, "per_cell": 20}
    for scene in plan(study(tmp_path, sounds="bank", **settings))["scenes"]:
        start, length = scene["events"][0].excerpt[1:3]
        assert length >= 0.1
        assert start + length <= 0.41 or start >= 2.39


def test_jams_are_valid_and_match_the_tables(tmp_path):
    generate(study(tmp_path, TEMPLATE, per_cell=1, time_stretch=[0.8, 1.2]), tmp_path / "out")
    stimuli, events = tables(tmp_path / "out")
    from scaper.util import max_polyphony, polyphony_gini

    for row in stimuli.itertuples():
        jam = jams.load(str(tmp_path / f"out/{row.stimulus}.jams"), validate=True, strict=True)
        (annotation,) = jam.annotations
        assert max_polyphony(annotation) == row.polyphony
        assert 1 - polyphony_gini(annotation) == pytest.approx(row.gini, abs=1e-4)
        seen = [o for o in annotation.data if o.value["role"] == "foreground"]
        truth = events[events["stimulus"] == row.stimulus]
        assert [o.value["label"] for o in seen] == list(truth["label"])
        assert [o.time + o.duration for o in seen] == pytest.approx(list(truth["offset"]))


@pytest.mark.parametrize("bank", ["builtin", "office"])
def test_scaper_1_6_5_reproduces_dry_scenes(tmp_path, bank, request):
    if not PEER.exists():
        pytest.skip("Scaper 1.6.5 is not built: run .ci/scaper-peer")
    sounds = str(request.getfixturevalue("office_sounds")) if bank == "office" else bank
    made = study(tmp_path, TEMPLATE, sounds=sounds, per_cell=1, sample_rate=44100, fade_in=0.01)
    out = tmp_path / "out"
    generate(made, out, sources=True, page=False)
    # The real bank stands in for the copied clips, so this checks the copies' names too.
    clips = None if bank == "builtin" else sounds
    script = f"""
import glob, scaper
for name in glob.glob('*.jams'):
    scaper.generate_from_jams(name, name + '.wav', fg_path={clips!r})
"""
    subprocess.run([PEER, "-c", script], cwd=out, check=True, capture_output=True)
    for name in tables(out)[0]["stimulus"]:
        ours, theirs = (soundfile.read(out / f"{name}{end}")[0] for end in (".wav", ".jams.wav"))
        assert np.abs(ours - theirs).max() < 1e-4


def test_one_seed_gives_the_same_bytes_at_any_number_of_workers(tmp_path):
    settings = {"reverb": 0.2, "pitch_shift": ["choose", [-1, 1]], "per_cell": 2}
    for name, seed, workers in (("a", 1, 1), ("b", 1, 5), ("c", 2, 1)):
        made = study(tmp_path, TEMPLATE, seed=seed, **settings)
        generate(made, tmp_path / name, workers=workers, stems=True, sources=True)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert (tmp_path / "a/s0001.wav").read_bytes() != (tmp_path / "c/s0001.wav").read_bytes()


def test_the_steps_run_apart_through_json(tmp_path):
    made = study(tmp_path, {"task": ["knock", "bell"]}, steps=["search"], per_cell=2)
    generate(made, tmp_path / "whole")
    planned, rendered = json.loads(json.dumps(plan(made))), {}
    for share in (planned["scenes"][:1], planned["scenes"][1:]):
        rendered |= json.loads(json.dumps(render(made, share, tmp_path / "apart")))
    finish(planned, rendered, tmp_path / "apart")
    whole = contents(tmp_path / "whole")
    del whole[Path(".earmark-files.json")]
    assert whole == contents(tmp_path / "apart")


def test_a_search_track_has_18_of_each_class_and_an_example_from_outside(tmp_path):
    settings = {"duration": 720, "events_per_class": 18, "max_polyphony": 1, "snr": -6}
    made = study(
        tmp_path,
        {"task": ["knock", "speech"]},
        steps=["search"],
        per_cell=1,
        sample_rate=8000,
        **settings,
    )
    planned = generate(made, tmp_path / "out")
    _, events = tables(tmp_path / "out")
    for scene in planned["scenes"]:
        track = events[events["stimulus"] == scene["id"]]
        assert list(track["label"].value_counts()) == [18] * 10
        assert track["source"].is_unique
        assert track["eslr_l"].mean() == pytest.approx(-6, abs=0.3)
        (example,) = scene["example"]["events"]
        assert example.label == scene["levels"]["task"]
        assert example.excerpt.file not in set(track["source"])
        assert soundfile.info(tmp_path / f"out/{scene['id']}.wav").duration == 720
        assert 0.4 < soundfile.info(tmp_path / f"out/{scene['id']}_example.wav").duration < 4


def test_a_track_too_large_for_plain_wav_is_rf64(tmp_path, monkeypatch):
    monkeypatch.setattr("earmark.soundscapes.writing._LARGEST_WAV", 1000)
    generate(study(tmp_path, per_cell=1), tmp_path / "out", stems=True)
    assert soundfile.info(tmp_path / "out/s0001.wav").format == "RF64"
    assert_true_to_the_stems(tmp_path / "out")


def test_checks_are_easy_and_long_practice_has_every_class(tmp_path):
    made = study(tmp_path, TEMPLATE, sounds=make_bank(tmp_path, classes=4), snr=-6)
    checks = generate_extras(made, tmp_path / "check", "check", 3, gain_db=-4)
    assert [scene["id"] for scene in checks["scenes"]] == ["check01", "check02", "check03"]
    assert checks["info"]["gain_db"] == -4
    stimuli, events = tables(tmp_path / "check")
    assert set(stimuli["polyphony"]) == {1}
    assert events.groupby("stimulus").size().between(2, 3).all()
    assert (events["eslr_l"] > 10).all()
    generate_extras(made, tmp_path / "practice", "practice", 1, 120, target="class1")
    assert tables(tmp_path / "practice")[1]["label"].nunique() == 4
    assert (tmp_path / "practice/practice01_example.wav").exists()


@pytest.mark.parametrize("duration", [1, 3, 45])
@pytest.mark.parametrize("kind", ["practice", "check"])
def test_extras_fit_a_study_of_any_length(tmp_path, kind, duration):
    planned = generate_extras(study(tmp_path, duration=duration), tmp_path / "out", kind, 4)
    assert all(scene["events"] for scene in planned["scenes"])
