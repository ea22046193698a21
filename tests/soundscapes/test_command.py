import pytest

from earmark.base import EarmarkError
from earmark.design.stimuli import STIMULUS_FACTORS
from earmark.soundscapes import generate
from tests.conftest import run_earmark
from tests.soundscapes.helpers import TEMPLATE, contents, make_bank, study, tables


def test_the_command_needs_no_database_and_no_sox(tmp_path):
    study(tmp_path, TEMPLATE)
    make_bank(tmp_path / "elsewhere")
    options = ["--out", "out", "--sounds", "bank", "--seed", 0, "--per-cell", 1, "--stems"]
    where = {"cwd": tmp_path / "elsewhere", "home": tmp_path / "home", "env": {"PATH": ""}}
    done = run_earmark("generate", "../study.yaml", *options, **where)
    assert "Wrote 6 stimuli" in done.stdout
    assert "sox" not in done.stderr.lower()
    assert not (tmp_path / "home").exists()
    out = tmp_path / "elsewhere/out"
    stimuli, events = tables(out)
    assert list(stimuli) == ["stimulus", "duration", "polyphony", "gini", *TEMPLATE]
    assert set(events["label"]) == {"class0", "class1", "class2"}
    assert all((out / f"{e.stimulus}_events/{e.event}.wav").exists() for e in events.itertuples())


def test_a_new_set_replaces_the_old_and_nothing_else(tmp_path):
    out = tmp_path / "out"
    generate(study(tmp_path, per_cell=3), out, stems=True)
    (out / "notes.txt").write_text("mine")
    generate(study(tmp_path, per_cell=1), out)
    assert sorted(path.name for path in out.glob("s0*")) == ["s0001.jams", "s0001.wav"]
    assert (out / "notes.txt").read_text() == "mine"


def test_somebody_elses_file_is_never_overwritten(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/events.csv").write_text("mine")
    with pytest.raises(EarmarkError, match=r"already has events\.csv"):
        generate(study(tmp_path), tmp_path / "out")
    assert list(contents(tmp_path / "out").values()) == [b"mine"]


def test_an_interrupted_run_leaves_the_earlier_set_whole(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    told = []
    generate(study(tmp_path), tmp_path / "out", progress=lambda *step: told.append(step))
    assert told == [(1, 3), (2, 3), (3, 3)]
    before = contents(tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        generate(study(tmp_path, seed=5, per_cell=30), tmp_path / "out", progress=interrupt)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"snr": ["gaussian", 1, 2]}, "not a distribution"),
        ({"snr": ["uniform", 9, 3]}, "low end, 9, is above"),
        ({"snr": ["truncnorm", 1, 2]}, "MEAN, SD, LOW, HIGH"),
        ({"snr": ["normal", 1, 0]}, "must be above 0"),
        ({"snr": "loud"}, "'loud' is not a number"),
        ({"max_polyphony": 1.5}, "not a whole number"),
        ({"gini_polyphony": [0, 50]}, "50 is not from 0 to 1"),
        ({"snr": ["choose_weighted", [1, 2], [0.5, 0.2]]}, "add up to 0.7"),
        ({"event_count": 3, "events_per_class": 2}, "not both"),
    ],
)
def test_a_wrong_setting_is_explained(tmp_path, settings, message):
    with pytest.raises(EarmarkError, match=message):
        study(tmp_path, **settings)


def test_a_level_may_be_a_value_a_range_or_a_distribution():
    parse = STIMULUS_FACTORS["event_count"].validate_python
    assert parse(3) == parse([3, 3]) == ("const", 3)
    assert parse([3, 4]) == ("between", 3, 4)
    assert parse(["choose", 1, 2]) == parse(["Choose", [1, 2]]) == ("choose", (1, 2))


def test_the_page_plays_a_scene_and_stops_at_an_events_end(tmp_path, chromium):
    planned = generate(study(tmp_path, TEMPLATE, per_cell=1), tmp_path / "out")
    page, errors = chromium.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("requestfailed", lambda request: ".wav" in request.url or errors.append(request.url))
    page.goto((tmp_path / "out/index.html").as_uri())
    assert page.get_by_text("Synthetic sounds").is_visible()
    assert page.locator(".plots tbody tr").count() == page.locator(".scene").count() == 6
    assert page.locator("[data-span]").count() == sum(len(s["events"]) for s in planned["scenes"])
    mark = page.locator("[data-span]").first
    mark.click()
    end = float(mark.get_attribute("data-span").split()[1])
    page.wait_for_function(f"audio.paused && audio.currentTime >= {end}")
    assert page.evaluate("audio.currentTime") < end + 1
    assert page.locator(".track img").first.evaluate("image => image.naturalWidth") > 0
    assert not errors
    page.close()
