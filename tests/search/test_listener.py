from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import nbinom

from earmark.search import Span, Suggestion, listener
from earmark.search.outlook import outlook
from earmark.search.spans import Answer, covered, without


def test_the_curve_charges_a_second_at_least_and_the_rest_of_each_event():
    script = [[(0, 0.5), (10, 12)], [(12.9, 14), (19.9, 21)], [(30, 31)], []]
    search = SimpleNamespace(
        suggest=lambda n: [Suggestion(*span, 0.5, Span(*span)) for span in script.pop(0)],
        feedback=lambda heard, events: None,
    )
    events = [(11, 13.5), (19, 20), (30.5, 30.6), (50, 51)]
    assert listener.oracle_curve(search, events) == pytest.approx([4.5, 7.7])


@pytest.mark.parametrize("seed", range(10))
def test_span_arithmetic_agrees_with_a_grid(seed):
    rng, grid = np.random.default_rng(seed), np.arange(50) + 0.5
    holes = [Span(start, start + rng.integers(1, 9)) for start in rng.integers(0, 45, 6)]
    expected = [5 < t < 40 and not any(a < t < b for a, b in holes) for t in grid]
    assert covered(grid, without(Span(5, 40), holes)).tolist() == expected


@pytest.mark.parametrize("mean", [0.8, 4.0, 250.0])
def test_the_range_is_that_of_a_negative_binomial(mean):
    result = outlook([Answer(Span(i, i + 1), ()) for i in range(5)], mean)
    assert (result.low, result.high) == tuple(nbinom.ppf([0.05, 0.95], 1.5, 1.5 / (1.5 + mean)))
