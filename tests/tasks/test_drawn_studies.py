"""Study files drawn at random, each taken through simulated people to a report."""

import json
import random
import secrets
from collections import Counter, defaultdict
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from earmark.analysis import Dataset, StudyInfo, comparisons, learning, write_export
from earmark.analysis.stats import Unsupported
from earmark.collect import studies
from earmark.collect.creation import create_study
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.design.counterbalancing import Counterbalance
from earmark.monitoring import review
from earmark.monitoring.roster import Roster
from earmark.report import build_report
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import Reply, SimulatedPerson
from tests.collect.conftest import Person
from tests.tasks.drawn_studies import Draw

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Visitor(Person):
    """Simulated, with times that depend on the person and the scene but on no factor."""

    def __init__(self, study, draw, number, perfect):
        super().__init__(study)
        self.draw, self.perfect, self.name = draw, perfect, f"{draw.seed} {number}"
        self.traits = SimulatedPerson(rng := random.Random(self.name), self.call)
        self.habit = rng.choices(["", "hasty", "inattentive", "leaves"], [8, 1, 1, 1])[0]

    def call(self, method, path, body=None):
        reply = self.http.generic(method, path, json.dumps(body or {}), "application/json")
        assert reply.status_code < 300, reply.content
        return reply.json()

    def take_part(self):
        while self.state["status"] == "active":
            progress = self.state["progress"]
            if self.habit == "leaves" and progress["done"] > progress["total"] / 2:
                self.http.post("/api/participant/leave/")
                return
            reply = self.reply()
            log = [event | {"page": self.page, "n": n} for n, event in enumerate(reply.log)]
            sent = self.send(reply.answer, elapsed=reply.seconds, log=log)
            assert sent.status_code == 200, sent.content

    def reply(self):
        visit, screen, hints = self.visit, self.screen, self.hints()
        shown = visit.screens[visit.person.cursor]
        # The server puts checks at random places, which must not change the other answers.
        rng = self.traits.rng
        rng.seed(f"{self.name} {shown.kind} {shown.stimulus} {shown.block} {visit.person.attempt}")
        if screen["kind"] != self.draw.task:
            return reply_to(screen, hints, self.traits)
        if screen["kind"] == "search":
            return self.search(hints) if self.perfect else reply_to(screen, hints, self.traits)
        # The built-in model of a person is slower and rougher with some pictures.
        plain = screen | {"visualization": "none", "time_limit": None}
        answer = reply_to(plain, hints, self.traits).answer
        if self.perfect and self.draw.has_truth:
            answer = self.perfect_answer(hints["truth"])
        scene = random.Random(f"{self.draw.seed} {shown.stimulus}").lognormvariate(0, 0.2)
        seconds = (1 if self.habit == "hasty" else 20) * self.traits.pace * scene
        seconds *= rng.lognormvariate(0, 0.3)
        limit = screen["time_limit"] or np.inf
        answer |= {"timed_out": seconds > limit, "heard": 0.2 if self.habit == "inattentive" else 1}
        return Reply(answer, min(seconds, limit))

    def perfect_answer(self, truth):
        if self.screen["kind"] == "annotate":
            regions = self.right_answer()["regions"]
            for region in regions if self.screen["proximity"] else ():
                region["proximity"] = self.traits.rng.choice(["near", "far"])
            return {"regions": regions}
        counts = Counter(event["label"] for event in truth)
        return {"counts": {x["value"]: counts[x["value"]] for x in self.screen["labels"]}}

    def search(self, hints):
        labels = [
            {"key": secrets.token_hex(8), "region": secrets.token_hex(8), "verdict": "target"}
            | {"onset": event["onset"], "offset": event["offset"], "at": at}
            for at, event in enumerate(hints["truth"], 1)
        ]
        self.call("POST", f"{self.screen['api']}labels/", {"labels": labels})
        return Reply({}, self.traits.rng.uniform(10, 15))


def fill(draw, folder, perfect):
    """Until every place is completed. Some leave or fail, and one is excluded."""
    study = studies.move(create_study(parse_study({"study.yaml": draw.text}, folder)), "open")
    completed, excludes = 0, draw.chance(0.3)
    for number in range(10 * study.places + 10):
        visitor = Visitor(study, draw, number, perfect)
        visitor.take_part()
        if visitor.state["status"] == "completed" and excludes:
            review.exclude(study, visitor.row.pseudonym, "A duplicate", "ada")
            excludes = False
        elif (completed := completed + (visitor.state["status"] == "completed")) == study.places:
            return study
    raise AssertionError("The study did not fill.")


def check_hearings(data):
    """Within a cell, among the stimuli of one combination of stimulus factors."""
    trials, info = data.main_trials(None), data.info
    stimuli = data.stimuli[data.stimuli["role"] == "main"].assign(pool="")
    for _, cell in trials.assign(cell_="").groupby(["cell_", *info.between]):
        heard = cell.groupby("stimulus")["participant"].nunique()
        for _, pool in stimuli.groupby(["pool", *info.stimulus_factors]):
            assert np.ptp(heard.reindex(pool["stimulus"], fill_value=0)) <= 1
    assert len(data.people) == info.participants_per_cell * np.prod(
        [*map(len, info.between.values())]
    )


def check_console(draw, study, data, results, out):
    """The console's scores and flags are the report's."""
    roster = Roster(study, False, most=None)
    people = roster.describe(list(roster.people.values_list("id", flat=True)))
    people = {person.participant: person for person in people if person.status == "completed"}
    ruled_out = {rule["flag"] for rule in draw.file.get("analysis", {}).get("exclude", [])}
    people = {name: person for name, person in people.items() if not ruled_out & {*person.flags}}
    assert results["headline"]["participants"] == len(people)
    flagged = {row["participant"]: row["flags"] for row in results["sample"].get("flagged", [])}
    assert flagged == {name: "; ".join(p.flags) for name, p in people.items() if p.flags}
    trials = data.main_trials(None)
    trials = trials[trials["participant"].isin(people)]
    if (out / "tables/by_trial.csv").exists():
        reported = pd.read_csv(out / "tables/by_trial.csv", dtype={"participant": str})
        trials = trials[["participant", "position", "score"]].merge(
            reported[["participant", "position", "segment_f"]], how="left"
        )
        assert list(trials["score"]) == pytest.approx(list(trials["segment_f"]), nan_ok=True)
    means = trials.groupby("participant")["score"].mean().dropna().to_dict()
    scores = {name: person.score for name, person in people.items() if person.score is not None}
    assert scores == pytest.approx(means)


def figures_named(results, path=""):
    """Every number in the results, with the keys that lead to it."""
    if isinstance(results, dict):
        for key, value in results.items():
            yield from figures_named(value, f"{path}/{key}")
    elif isinstance(results, list):
        for value in results:
            yield from figures_named(value, path)
    elif isinstance(results, int | float):
        yield path, results


def check_perfect(data, results):
    assert set(data.trials["score"].dropna()) == {1}
    ones = ("_f", "precision", "recall", "/event_alpha", "/share_found")
    for path, value in figures_named(results):
        if path.endswith(ones) and not path.endswith("eslr_f"):
            assert value == pytest.approx(1), path
        if path.endswith("error_rate"):
            assert value == 0, path
    assert not [
        f
        for f in results["findings"]
        if f.startswith(("Segment F", "Event F", "Score")) and "depended" in f
    ]


def null_tests(draw, results):
    """The p of each term that has no effect on time, or none on the score."""
    for outcome in ("log_seconds", "segment_f", "score"):
        for row in results["comparisons"].get(f"factorial_{outcome}", []):
            factors = {name.removesuffix("_level") for name in row["term"].split(" × ")}
            is_null = outcome == "log_seconds" or factors & draw.inert
            if is_null and row["scenes_vary"] and row["p"] is not None:
                yield row["p"]


def assert_chance(p_values):
    found = sum(p < 0.05 for p in p_values)
    assert binomtest(found, len(p_values), 0.05, "greater").pvalue > 0.01, (found, len(p_values))


def take_to_report(draw, folder, perfect):
    print(draw.text)  # shown on a failure
    study = fill(draw, folder, perfect)
    data = dataset_of(study)
    if draw.chance(0.3):
        write_export(data, folder / "export")
        data = Dataset.load(folder / "export")
    results = build_report(data, folder / "report")
    check_hearings(data)
    check_console(draw, study, data, results, folder / "report")
    if perfect and draw.has_truth:
        check_perfect(data, results)
    return data, results


@pytest.fixture
def no_figures(monkeypatch):
    def blank(figure, **_):
        return {figure.name + ending: b"" for ending in (".svg", ".pdf", "-column.pdf")}

    monkeypatch.setattr("earmark.report.charts.render", blank)


@pytest.mark.parametrize(
    ("task", "seed"),
    [*(("annotate", n) for n in range(4)), ("count", 0), ("count", 1), ("search", 0)],
)
def test_perfect_answers_score_one(db, no_figures, tmp_path, task, seed):
    take_to_report(Draw(seed, tmp_path, task), tmp_path, perfect=True)


def test_rough_answers_show_no_effect_that_is_not_there(db, no_figures, tmp_path_factory):
    p_values = []
    for seed in range(6, 15):
        folder = tmp_path_factory.mktemp("draw")
        draw = Draw(seed, folder, "annotate" if seed % 4 else "count")
        p_values += null_tests(draw, take_to_report(draw, folder, perfect=False)[1])
    assert len(p_values) > 10
    assert_chance(p_values)


def test_rough_searches_reach_a_report(db, no_figures, tmp_path):
    assert take_to_report(Draw(1, tmp_path, "search"), tmp_path, perfect=False)[1]["search"]


def test_the_figures_can_be_drawn(db, tmp_path):
    take_to_report(Draw(20, tmp_path), tmp_path, perfect=False)
    assert list(tmp_path.glob("report/figures/*.svg"))


def planned_trials(draw):
    """Who would hear what, with no server and no sound."""
    design = parse_study({"study.yaml": draw.text})
    cells = enumerate(design.stimulus_cells())
    scenes = {f"{at}.{n}": cell.levels for at, cell in cells for n in range(draw.per_cell)}
    trials = pd.DataFrame(
        {"participant": str(person), "stimulus": scene, **plan["cell"], **block["levels"]}
        for person, plan in enumerate(Counterbalance(design, scenes).plans())
        for block in plan["blocks"]
        for scene in block["stimuli"]
    )
    factors = {"between": design.between, "within": design.within}
    info = StudyInfo("drawn", **factors, stimulus_factors=design.stimulus_factors)
    return trials.assign(position=trials.groupby("participant").cumcount() + 1), info


def test_where_only_people_and_scenes_differ_each_test_rejects_by_chance():
    rng, p_values = np.random.default_rng(0), defaultdict(list)
    for seed in range(150):
        trials, info = planned_trials(Draw(seed))
        trials["y"] = rng.normal(size=len(trials))
        for unit in ("participant", "stimulus"):
            trials["y"] += rng.normal(size=len(trials))[pd.factorize(trials[unit])[0]]
        with suppress(Unsupported):
            p_values["learning"].append(learning.trend(trials, "y", info)["p"])
        with suppress(Unsupported):
            terms = comparisons.factorial(trials, "y", info)
            # With one scene a cell, the report speaks of those scenes, and they do differ.
            p_values["factorial"] += list(terms["p"][terms["scenes_vary"]])
    assert len(p_values["factorial"]) > 150 and len(p_values["learning"]) > 40
    for own in p_values.values():
        assert_chance(own)
