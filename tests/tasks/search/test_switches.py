"""The I-SED paper's own screen, and each remedy that can be added to it."""

import random

import numpy as np
import pytest

from earmark.analysis.searches import score_searches
from earmark.base import EarmarkError
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.design.description import info_of
from earmark.design.study import read_resolved, resolve_version_1
from earmark.search import Search
from earmark.tasks.search.simulation import Searcher
from earmark.tasks.search.switches import REMEDIES
from earmark.tasks.simulated import SimulatedPerson
from tests.collect.conftest import Person, build
from tests.tasks.search import recordings
from tests.tasks.search.conftest import Page

HEAD = "name: a\nparticipants_per_cell: 1\nsoundscapes: {}\n"
DESIGN = """
between: {task: [knock]}
within:
  interface:
    paper: ised
    usual: interactive
    advised: {screen: ised, stop_advice: true}
soundscapes:
  {per_cell: 1, duration: 62, events_per_class: 4, labels: [knock, dog], max_polyphony: 1,
   sample_rate: 16000}
"""


def read(text):
    return parse_study({"study.yaml": HEAD + text})


def test_ised_turns_every_remedy_off_and_a_factor_turns_one_on():
    design = read(
        "between: {task: [dog], remedy: {none: {}, edges: {fitted_edges: true}}}\n"
        "within: {interface: [interactive, ised]}\nsteps: [search]"
    )
    assert [own.remedies for own in design.variants()] == [
        list(REMEDIES),
        [],
        list(REMEDIES),
        ["fitted_edges"],
    ]
    said = " ".join(info_of(design).methods["Interface"])
    assert "With interface “ised”, the screen did not have each suggestion’s relevance" in said


def test_a_study_that_was_built_with_ised_keeps_its_screen():
    texts = {"study.yaml": HEAD + "between: {task: [dog], interface: [ised]}\nsteps: [search]"}
    (settings,) = read_resolved(resolve_version_1(texts)).variants()
    assert settings.switches.plays_on
    assert set(REMEDIES) - set(settings.remedies) == {"fitted_edges"}


def test_a_switch_is_refused_where_nothing_is_suggested():
    read("between: {task: [dog], interface: [manual, ised]}\nsteps: [search: {estimate: true}]")
    with pytest.raises(EarmarkError, match="`estimate` does not apply"):
        read("between: {task: [dog], interface: [manual]}\nsteps: [search: {estimate: true}]")


@pytest.mark.parametrize("method", ["earmark", "ised"])
def test_edges_are_fitted_or_as_long_as_the_example(tmp_path, method):
    track, example = tmp_path / "track.wav", tmp_path / "example.wav"
    track.write_bytes(recordings.encoded(recordings.track()))
    example.write_bytes(recordings.encoded(recordings.example()))
    plain = Search(track, example, method, fitted_edges=False)
    fitted = Search(plain.index, example, method, fitted_edges=True)
    assert np.ptp([found.event.length for found in plain.suggest(2)]) < 1e-6
    assert all(found.event == (found.start, found.end) for found in plain.suggest(2))

    def worst_edge(search):
        hits = ((s.event, recordings.target_in(s.start, s.end)) for s in search.suggest(20))
        return np.median([np.abs(np.subtract(*hit)).max() for hit in hits if hit[1]])

    assert worst_edge(fitted) < min(0.1, worst_edge(plain))


def test_the_server_and_the_simulated_searcher_honour_the_switches(db):
    study = build(
        "[search: {repeat_stimuli: true, time_limit: 200}]", 1, DESIGN + "within_order: fixed"
    )
    person, outlooks, logs = Person(study), [], []

    def call(method, path, body=None):
        return getattr(person.http, method.lower())(path, body, "application/json").json()

    for _ in range(3):
        searcher = Searcher(SimulatedPerson(random.Random(1), call), person.screen)
        answer, page = searcher.search(person.hints()["truth"]), Page(person.screen["api"])
        shown = {s["confidence"] is not None for s in page.state["suggestions"] + page.round(1)}
        outlook = page.get("outlook/").json()
        outlooks.append((*shown, outlook["remaining"] is not None, outlook["stop"]))
        logs.append(searcher.log)
        log = [event | {"page": "a", "n": n} for n, event in enumerate(searcher.log)]
        assert person.send(answer, elapsed=searcher.clock, log=log).status_code == 200
    assert outlooks == [(False, False, False), (True, True, True), (False, False, True)]
    for log, context in zip(logs, (0, 0.5, 0), strict=True):
        suggested, played = (next(e for e in log if e["type"] == t) for t in ("suggest", "play"))
        assert played["start"] == max(0, suggested["start"] - context)
        assert ("confidence" in suggested) == bool(context)
    data = dataset_of(study)
    assert list(data.trials["remedies"]) == ["", " ".join(REMEDIES), "stop_advice"]
    assert {"oracle_ised", "oracle_earmark", "oracle_earmark_unfitted"} <= set(data.events)
    scores = score_searches(data)
    assert (scores["rounds"] >= 1).all() and scores["oracle_to_80"].notna().all()
