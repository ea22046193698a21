"""The `recruitment:` section of a study file."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.base import EarmarkError
from earmark.design import parse_study
from earmark.design.recruitment import Bonus

HEAD = "name: a\nparticipants_per_cell: 1\nsoundscapes: {}\nsteps: [annotate]\n"
PAID = "reward: 2, minutes: 5"


def terms(text):
    return parse_study({"study.yaml": HEAD + text}).recruitment


def test_no_section_is_an_unpaid_open_link():
    assert (terms("").service, terms("").reward) == ("link", None)
    assert terms("recruitment: Lab").service == "lab"


@pytest.mark.parametrize("typed", ["1.1", "1.10", "1,10", "'1.10'", "' 1,1 '"])
def test_an_amount_is_exact_however_it_is_typed(typed):
    read = terms(f"recruitment:\n  Reward: {typed}\n  currency: eur")
    assert (str(read.reward), read.currency) == ("1.10", "EUR")


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("reward: '1,500'", "'1,500' is not an amount"),
        ("reward: 0.005", "at most two decimals"),
        ("reward: -1", "not an amount"),
        ("reward: $2", "no currency sign"),
        ("service: prolific", "needs a `reward`"),
        (f"service: prolific, {PAID}", "give the `currency`"),
        (f"service: mturk, {PAID}, currency: EUR", "mturk pays in USD"),
        ("prolific: {project: abc}", "need `service: prolific`"),
        ("bonus: {max: 1, min_score: 0.9, full_score: 0.5}", "above `full_score`"),
        ("service: panel, panel: {completed: 'javascript:alert(1)'}", "begins with https"),
        ("service: panel, panel: {completed: 'https://a.example/?c=XXXX'}", r"put \{id\}"),
        ("service: panel, panel: {completed: 'https://{id}.example/'}", r"put \{id\}"),
        ("service: panel, panel: {completed: 'https://a.example/{ID}'}", "only placeholder"),
        (f"service: mturk, {PAID}, mturk: {{endpoint: x}}", "unknown key 'endpoint'"),
        (
            f"service: prolific, {PAID}, currency: GBP, "
            "prolific: {screen_out_reward: 2, screen_out_places: 5}",
            "below the `reward`",
        ),
    ],
)
def test_a_fault_is_named(section, message):
    with pytest.raises(EarmarkError, match=message):
        terms(f"recruitment: {{{section}}}")


def test_a_bonus_rises_in_a_line():
    bonus = terms("recruitment: {bonus: {max: 1.50, min_score: 0.5, full_score: 0.9}}").bonus
    paid = [str(bonus.for_score(score)) for score in (0.2, 0.5, 0.6, 0.7, 0.9, 1)]
    assert paid == ["0.00", "0.00", "0.38", "0.75", "1.50", "1.50"]


def test_a_threshold_is_met_by_a_mean_that_floats_leave_just_short():
    bonus = Bonus(max="1", min_score=Decimal("0.8"), full_score=Decimal("0.8"))
    assert (bonus.for_score(0.1 + 0.7), bonus.for_score(0.79)) == (1, 0)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=2), st.integers(1, 10_000))
def test_a_better_score_never_earns_less(scores, cents):
    bonus = Bonus(max=Decimal(cents) / 100, min_score=Decimal("0.3"), full_score=Decimal("0.9"))
    low, high = map(bonus.for_score, sorted(scores))
    assert 0 <= low <= high <= bonus.max and high.as_tuple().exponent == -2
