import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.audio.frequency_axis import FrequencyAxis

# frontend/src/timeline/frequency.test.ts has the same cases.
HALFWAY = [
    (FrequencyAxis(0, 5600, "mel"), 1400),
    (FrequencyAxis(20000, 120000, "linear"), 70000),
    (FrequencyAxis(100, 10000, "log"), 1000),
]


@pytest.mark.parametrize(("axis", "middle"), HALFWAY)
def test_hertz_and_height_convert_both_ways(axis, middle):
    for share, hertz in ((0, axis.low_hz), (0.5, middle), (1, axis.high_hz)):
        assert axis.share_of(hertz) == pytest.approx(share)
        assert axis.hertz_at(share) == pytest.approx(hertz)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.floats(1, 100_000), st.floats(10, 150_000), st.sampled_from(["mel", "linear", "log"]))
def test_any_axis_has_ticks_at_their_heights(low, width, scale):
    axis = FrequencyAxis(low, low + width, scale)
    assert 2 <= len(axis.ticks()) <= 14
    for hertz, share in axis.ticks():
        assert 0 < share < 1
        assert axis.hertz_at(share) == pytest.approx(hertz, rel=1e-3)
