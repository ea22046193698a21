import itertools
import random
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.base import EarmarkError
from earmark.design import orders, parse_study
from earmark.design.counterbalancing import Counterbalance, count_hearings


def balance(people, scenes, factors="", task="annotate"):
    text = (
        f"name: a\nparticipants_per_cell: {people}\nsoundscapes: {{}}\nsteps: [{task}]\n{factors}"
    )
    study = parse_study({"study.yaml": text})
    cells = enumerate(study.stimulus_cells())
    return Counterbalance(study, {f"{c}.{n}": x.levels for c, x in cells for n in range(scenes)})


def assert_williams(rows):
    count = len(rows[0])
    positions = Counter(pair for row in rows for pair in enumerate(row))
    follows = Counter(pair for row in rows for pair in itertools.pairwise(row))
    assert len(positions) == count**2 and len(set(positions.values())) == 1
    assert len(follows) == count * (count - 1) and len(set(follows.values())) <= 1


def rows_of(order, count):
    rng = random.Random(0)
    return [orders.row(order, count, index, rng) for index in range(orders.period(order, count))]


@pytest.mark.parametrize("count", range(1, 14))
def test_latin_squares_balance_position_and_carry_over(count):
    assert_williams(rows_of("balanced-latin-square", count))


@pytest.mark.parametrize("count", range(1, 7))
def test_permutations_give_every_order_once(count):
    rows = sorted(map(tuple, rows_of("permutations", count)))
    assert rows == list(itertools.permutations(range(count)))


def test_random_orders_follow_the_seed_and_fixed_ones_nothing():
    def drawn(order, seed):
        plans = balance(20, 6, f"seed: {seed}", f"annotate: {{order: {order}}}").plans()
        return [tuple(plan["blocks"][0]["stimuli"]) for plan in plans]

    assert drawn("random", 1) == drawn("random", 1) != drawn("random", 2)
    assert len(set(drawn("random", 1))) > 15
    assert set(drawn("fixed", 1)) == {tuple(f"0.{n}" for n in range(6))}


def test_each_round_of_places_visits_every_cell():
    factors = "between: {visualization: [waveform, spectrogram, none], max_polyphony: [1, 2]}"
    cells = [tuple(plan["cell"].values()) for plan in balance(4, 4, factors).plans()]
    assert [len(set(cells[at : at + 6])) for at in range(0, 24, 6)] == [6] * 4


def test_crossed_factors_give_the_four_groups_of_the_ised_paper():
    factors = "within: {interface: [manual, interactive], task: [knock, speech]}"
    design = balance(20, 1, f"{factors}\nwithin_design: crossed", "search")
    assert design.advice() is None
    assert Counter(plan["order"] for plan in design.plans()) == {
        "manual/knock > interactive/speech": 5,
        "manual/speech > interactive/knock": 5,
        "interactive/knock > manual/speech": 5,
        "interactive/speech > manual/knock": 5,
    }


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    pictures=st.integers(1, 3),
    polyphonies=st.integers(1, 2),
    each=st.integers(1, 5),
    order=st.sampled_from(["balanced-latin-square", "fixed"]),
)
def test_at_its_period_a_mixed_design_is_balanced_in_every_condition(
    pictures, polyphonies, each, order
):
    factors = (
        f"between: {{snr: [0, 6]}}\nwithin_order: {order}\nwithin:\n"
        f"  visualization: {['waveform', 'spectrogram', 'none'][:pictures]}\n"
        f"  max_polyphony: {[1, 2][:polyphonies]}"
    )
    design = balance(balance(1, each * pictures, factors).period, each * pictures, factors)
    plans = [plan for plan in design.plans() if plan["cell"] == {"snr": "0"}]
    if order != "fixed":
        assert_williams([plan["order"].split(" > ") for plan in plans])
    by_share = {}
    for plan in plans:
        heard = [stimulus for block in plan["blocks"] for stimulus in block["stimuli"]]
        assert len(heard) == len(set(heard)) == each * pictures * polyphonies
        for block in plan["blocks"]:
            key = (*block["levels"].values(), min(block["stimuli"]))
            by_share.setdefault(key, []).append(block["stimuli"])
    assert len(by_share) == pictures * pictures * polyphonies
    assert len(set(map(len, by_share.values()))) == 1
    for rows in by_share.values():
        assert_williams(rows)


def test_a_size_that_cannot_balance_is_told_the_nearest_that_can():
    assert balance(30, 10).advice() is None
    assert "are 20 and 30" in balance(25, 10).advice()
    assert "is 10" in balance(5, 5).advice()
    assert "No feasible" in balance(30, 12, task="annotate: {order: permutations}").advice()


def test_scenes_that_blocks_cannot_share_are_refused_unless_repeated():
    factors = "within: {visualization: [waveform, none]}"
    with pytest.raises(EarmarkError, match="multiple of 2"):
        balance(4, 3, factors)
    plan = next(balance(4, 3, factors, "annotate: {repeat_stimuli: true}").plans())
    assert [len(block["stimuli"]) for block in plan["blocks"]] == [3, 3]


DESIGNS = {
    "": 1,
    "between: {visualization: [waveform, none]}": 1,
    "within: {visualization: [waveform, none]}": 2,
    "within: {visualization: [waveform, none, spectrogram], snr: [0, 6]}": 3,
    "within: {max_polyphony: [1, 2], snr: [0, 6]}\nwithin_design: crossed": 1,
}


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    people=st.integers(1, 30),
    trials=st.integers(1, 6),
    spare=st.integers(0, 20),
    order=st.sampled_from(["balanced-latin-square", "permutations", "random", "fixed"]),
    factors=st.sampled_from(list(DESIGNS)),
    repeat=st.booleans(),
)
def test_in_a_cell_hearings_differ_by_at_most_one(people, trials, spare, order, factors, repeat):
    scenes = (trials + spare) * DESIGNS[factors]
    task = f"annotate: {{order: {order}, trials: {trials}, repeat_stimuli: {repeat}}}"
    design = balance(people, scenes, factors, task)
    for cell in design.study.cells():
        heard = Counter()
        for plan in (plan for plan in design.plans() if plan["cell"] == cell):
            blocks = [block["stimuli"] for block in plan["blocks"]]
            assert {len(set(block)) for block in blocks} == {trials}
            own = {stimulus for block in blocks for stimulus in block}
            assert repeat or len(own) == trials * len(blocks)
            heard.update(own)
        for pool in design.pools.values():
            counts = [heard[stimulus] for stimulus in pool]
            assert max(counts) - min(counts) <= 1


def test_a_few_trials_each_cover_a_large_collection():
    plans = list(balance(120, 2000, task="annotate: {trials: 50}").plans())
    assert str(count_hearings(plans, 2000)) == "Each stimulus is heard by 3 people."
    assert "1500 stimuli are heard by nobody" in str(count_hearings(plans[:10], 2000))


@pytest.mark.parametrize(("scenes", "trials"), [(6, 2), (6, 4), (7, 3), (12, 8)])
def test_with_as_many_people_as_stimuli_each_comes_once_at_each_position(scenes, trials):
    plans = balance(scenes, scenes, task=f"annotate: {{trials: {trials}}}").plans()
    positions = {pair for plan in plans for pair in enumerate(plan["blocks"][0]["stimuli"])}
    assert len(positions) == scenes * trials


def test_sampled_stimuli_are_not_tied_to_a_condition():
    factors = "within: {visualization: [waveform, none]}"
    plans = balance(48, 8, factors, "annotate: {trials: 1}").plans()
    met = {(*b["levels"].values(), *b["stimuli"]) for plan in plans for b in plan["blocks"]}
    assert len(met) == 2 * 8


@pytest.mark.parametrize("order", ["balanced-latin-square", "permutations", "random", "fixed"])
@pytest.mark.parametrize(("scenes", "trials"), [(2, 2), (2, 1), (3, 2), (5, 3)])
@pytest.mark.parametrize("pictures", [["none", "waveform"], ["none", "waveform", "spectrogram"]])
def test_no_stimulus_is_tied_to_a_condition_in_a_small_cell(pictures, scenes, trials, order):
    factors = f"within: {{visualization: {pictures}}}\nwithin_order: {order}"
    for people in range(2, 13):
        design = balance(people, scenes * len(pictures), factors, f"annotate: {{trials: {trials}}}")
        met = defaultdict(Counter)
        for block in (block for plan in design.plans() for block in plan["blocks"]):
            for stimulus in block["stimuli"]:
                met[stimulus][block["levels"]["visualization"]] += 1
        for heard in met.values():
            counts = [heard[picture] for picture in pictures]
            assert max(counts) - min(counts) <= 1 or trials < scenes
            assert len(heard) > 1 or heard.total() < 3
