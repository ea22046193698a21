import json
import multiprocessing
import pickle
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import soundfile

from earmark.analysis import Dataset, write_export
from earmark.report import build_report, charts
from earmark.report.latex import LINES_A_PAGE, latex
from earmark.report.painter import start_painter
from earmark.report.parts import Section, Study
from earmark.report.sections import agreement, loudness, proximity, quality, sample, search
from tests.analysis.studies import simulate
from tests.analysis.test_searches import planted
from tests.conftest import run_earmark

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
HOSTILE = ["</script><img src=x onerror=alert(1)>", "$\\frac$ & 100%_", "=1+1", "犬"]
DESIGN = {
    "between": {"aid": ["on", "off"], "room": ["a", "b"]},
    "within": {"speed": ["x", "y", "z"]},
    "stimulus_factors": ["room"],
    "per_cell": 4,
    "scenes": 3,
}


def report(data, out):
    build_report(data, out)
    return json.loads((out / "results.json").read_text(), parse_constant=pytest.fail)


def only(data, count):
    return data.exclude(data.participants["participant"][count:], "test")


def perfect(data):
    return data.replace(annotations=data.trials.merge(data.events).assign(proximity="near"))


NOTHING = pd.DataFrame()
THIN = {
    "nobody came": lambda d: d.replace(participants=NOTHING, trials=NOTHING, annotations=NOTHING),
    "nobody finished": lambda d: only(d, 0),
    "one participant": lambda d: only(d, 1),
    "one cell": lambda d: only(d, 4),
    "half finished": lambda d: only(d, 9),
    "empty trials": lambda d: d.replace(annotations=NOTHING),
    "no truth": lambda d: d.replace(events=NOTHING),
    "nothing at all": lambda d: d.replace(
        replace(d.info, has_truth=True, labels=[]), events=NOTHING, annotations=NOTHING
    ),
    "no times": lambda d: d.replace(
        trials=d.trials.drop(columns="seconds"), stimuli=d.stimuli.drop(columns="duration")
    ),
    "perfect answers": perfect,
    "searches": lambda d: d.replace(trials=d.trials.assign(task_type="search")),
    "one class": lambda d: simulate(labels=["dog"], scenes=8),
    "one trial": lambda d: simulate(per_cell=1, scenes=1),
}  # fmt: skip
UNDEFINED = {
    "nobody finished": ["segment_f", "event_f", "matched_share", "proximity_ap"],
    "one participant": ["proximity_alpha", "proximity_ap"],
    "empty trials": ["segment_precision", "near_share", "event_alpha", "loudness_recall_rho"],
    "no truth": ["segment_f", "matched_share", "loudness_recall_rho"],
    "nothing at all": ["segment_f", "segment_recall"],
    "perfect answers": ["proximity_alpha", "proximity_ap", "loudness_recall_rho"],
    "searches": ["segment_f"],
}


@pytest.fixture(scope="module")
def study():
    return simulate(**DESIGN)


@pytest.mark.parametrize("case", THIN)
def test_thin_data_gives_a_report_with_reasons_and_no_made_up_number(
    study, tmp_path, case, quick_figures
):
    results = report(THIN[case](study), tmp_path)
    assert [key for key in UNDEFINED.get(case, []) if results["headline"][key] is not None] == []
    assert not any(word in " ".join(results["findings"]) for word in ("nan", " –", "inf"))
    assert "Not shown." in (tmp_path / "report.html").read_text("utf-8")


def test_an_export_gives_the_same_results(study, tmp_path, quick_figures):
    write_export(study, tmp_path / "export")
    assert report(Dataset.load(tmp_path / "export"), tmp_path / "a") == report(
        study, tmp_path / "b"
    )


@pytest.fixture(scope="module")
def hostile_report(tmp_path_factory):
    out = tmp_path_factory.mktemp("hostile")
    soundfile.write(out / "a.wav", 0.1 * np.sin(np.arange(80000) / 3), 8000)
    data = simulate(between={HOSTILE[1]: HOSTILE[:2]}, labels=HOSTILE, scenes=10)
    comment = pd.DataFrame([{"participant": "p000", "question": "note", "value": "I am A1WORKER"}])
    people = data.participants.assign(source_id="A1WORKER", worker_id="A1WORKER")
    data = data.replace(replace(data.info, title=HOSTILE[0]), answers=comment, participants=people)
    data.audio = {"s000": out / "a.wav"}.get
    build_report(data, out / "report")
    return out / "report"


def test_a_second_process_draws_the_figures(tmp_path, quick_figures):
    before = set(multiprocessing.active_children())
    with start_painter() as painter:
        build_report(simulate(per_cell=1, scenes=1), tmp_path, painter=painter)
    # This process's own figures are stubbed out.
    assert (tmp_path / "figures/confusion.pdf").read_bytes().startswith(b"%PDF")
    assert set(multiprocessing.active_children()) <= before


def test_the_figures_of_a_search_can_be_sent_to_that_process():
    figures = [block for block in search.build(Study(planted())).blocks if block.kind == "figure"]
    assert len(pickle.loads(pickle.dumps(figures))) == 8


def test_a_factor_tested_alone_is_said_to_be(tmp_path, quick_figures):
    report(simulate(between={"aid": "ab"}, within={"speed": "xy"}, per_cell=1), tmp_path)
    assert "each factor is tested alone" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("loudness.MAX_ITERATIONS", "The robust slope by class did not converge for"),
        ("regression.MAX_ITERATIONS", "The penalised logistic model did not converge"),
    ],
)
def test_a_fit_that_does_not_converge_says_so(tmp_path, quick_figures, monkeypatch, limit, said):
    monkeypatch.setattr(f"earmark.analysis.{limit}", 1)
    results = report(simulate(scenes=12), tmp_path)
    assert said in (tmp_path / "report.html").read_text("utf-8")
    slopes = [row["slope"] for row in results["loudness"]["slopes_by_class"]]
    assert None in [*slopes, results["headline"]["proximity_ap"]]


@pytest.mark.parametrize("size", ["30 factors", "3,000 labels"])
def test_memory_follows_the_rows(size):
    rng, data = np.random.default_rng(0), simulate(per_cell=6, scenes=20)
    if size == "30 factors":
        between = {f"f{number}": ["x", "y"] for number in range(30)}
        levels = {name: rng.permutation(["x", "y"] * 3) for name in between}
        people = data.participants.assign(**levels)
        data = data.replace(replace(data.info, between=between), participants=people)
    else:
        data = simulate(per_cell=2, scenes=100, labels=[f"c{n}" for n in range(3000)])
    study, builds = Study(data), [sample.build, quality.build, agreement.build, loudness.build]
    if size == "3,000 labels":
        builds.append(proximity.build)
    for build in builds:  # so that no import is counted
        build(Study(simulate()))
    tracemalloc.start()
    try:
        for build in builds:
            build(study)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_latex_fits_its_page_and_stops_at_no_letter():
    section = Section("a", "A")
    questions = ["犬 λ ≥ 2 " + "long " * 20, *map(str, range(LINES_A_PAGE))]
    section.table("t", pd.DataFrame({"text": questions, "mean": [34.1] + [0.25] * 40}), "C")
    source = latex(section.blocks[0])
    assert r"\earmarkchar{犬}{72AC} $\lambda$ $\geq$ 2 long" in source
    assert source.index(r"\providecommand\earmarkchar") < source.index("犬")
    assert "long " * 8 not in source
    assert [source.count(part) for part in (r"\begin{table}", r"\resizebox", r"\label")] == [
        2,
        2,
        1,
    ]
    assert source.count("& 0.25 ") == 40


def test_users_text_stays_text_and_ids_stay_out(hostile_report):
    files = [path for path in hostile_report.rglob("*") if path.is_file()]
    assert not any(b"A1WORKER" in path.read_bytes() for path in files)
    drawn = ElementTree.parse(hostile_report / "figures/confusion.svg").getroot().itertext()
    assert charts.short(HOSTILE[1]).strip() in [text.strip() for text in drawn]
    source = (hostile_report / "tables/by_class.tex").read_text("utf-8")
    assert r"\$\textbackslash{}frac\$ \& 100\%" in source
    assert "Simulated participants." in source
    assert "Simulated participants." in (hostile_report / "figures/votes.svg").read_text("utf-8")
    assert "\n'=1+1," in (hostile_report / "tables/by_class.csv").read_text("utf-8")
    assert (hostile_report / "figures/confusion.pdf").read_bytes().startswith(b"%PDF")


def test_the_page_stands_alone_and_plays_a_scene(hostile_report, chromium):
    page, faults, requests = chromium.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url[:5]))
    page.goto((hostile_report / "report.html").as_uri())
    assert page.inner_text("h1") == HOSTILE[0]
    assert "Simulated participants" in page.inner_text("header")
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    page.click("#regions", position={"x": 400, "y": 20})
    page.wait_for_function("document.querySelector('audio').currentTime > 4")
    assert "Participant p0" in page.inner_text("#pointed")
    page.select_option("#scene", index=1)
    assert "not with the data" in page.inner_text("#silent")
    page.close()
    assert not faults
    assert [url for url in requests if url != "data:"] == ["file:"]


def test_the_power_command(tmp_path):
    write_export(simulate(between={"aid": ["on", "off"]}, per_cell=20, scenes=12), tmp_path, "csv")
    options = ["--difference", 0.1, "--per-cell", 3, "--per-cell", 100, "--runs", 50, "--json"]
    assert json.loads(run_earmark("power", tmp_path, *options).stdout)["needed"] == {"aid": 100}


def test_a_folder_with_no_data_gets_a_message(tmp_path):
    done = run_earmark("report", tmp_path, "--out", tmp_path / "out", check=False)
    assert "holds no study.json" in done.stderr
    assert not (tmp_path / "out").exists()
