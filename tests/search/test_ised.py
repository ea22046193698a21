import numpy as np
import pytest
from scipy.spatial.distance import cdist

from earmark.search import Search, ised


@pytest.mark.parametrize(("positives", "negatives"), [(1, 0), (2, 5), (3, 3), (20, 30)])
def test_relevance_follows_the_equations(positives, negatives):
    rng = np.random.default_rng(positives)
    segments, good, bad = (rng.random((n, 52), np.float32) for n in (3000, positives, negatives))
    weights = None
    if min(positives, negatives) >= 3:
        weights = (good.mean(0) - bad.mean(0)) ** 2 / (good.std(0) ** 2 + bad.std(0) ** 2)
    near = cdist(segments, good, w=weights).min(1)
    far = cdist(segments, bad, w=weights).min(1) if negatives else 1
    assert np.allclose(ised.relevance(segments, good, bad), far / (far + near), atol=1e-4)


def test_a_segment_has_52_statistics():
    frames = np.outer([0, 1, 4], np.ones(13))
    assert np.allclose(ised.statistics(frames), np.repeat([5 / 3, 26 / 9, 2, 1], 13))


def test_segments_are_as_long_as_the_example(track):
    for suggestion in Search(track.index, (10, 12), method="ised").suggest(5):
        assert (suggestion.start % 2, suggestion.end - suggestion.start) == (0, 2)


def test_what_a_moved_boundary_leaves_out_becomes_negative(track, monkeypatch):
    sizes, relevance = [], ised.relevance

    def spy(segments, positives, negatives):
        sizes.append((len(positives), len(negatives)))
        return relevance(segments, positives, negatives)

    monkeypatch.setattr(ised, "relevance", spy)
    search = Search(track.index, track.examples["chirp"], method="ised")
    for heard, events in [((0, 3), [(1, 2)]), ((10, 12), [(9, 11.9)]), ((20, 21), [])]:
        search.feedback(heard, events)
        search.suggest(1)
    assert sizes == [(2, 2), (3, 2), (3, 3)]
