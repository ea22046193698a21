import numpy as np
import pytest
import soxr

from earmark.audio import decode
from earmark.base import EarmarkError
from earmark.search import METHODS, Index, Search, Span, listener, scores
from earmark.search.example import interpretations
from earmark.search.spectra import frames_of
from tests.search import sounds


def spans(suggestions):
    return [Span(s.start, s.end) for s in suggestions]


def first_round_finds(search, events):
    return len({e for span in spans(search.suggest(5)) for e in listener.noticed(span, events)})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["chirp", "buzz", "trill", "hiss"])
def test_every_target_is_found_with_little_listening(track, method, kind):
    search = Search(track.index, track.examples[kind], method)
    curve = listener.oracle_curve(search, track.events[kind])
    assert len(curve) == 6
    least = sum(max(end - start, 1) for start, end in track.events[kind])
    assert curve[-1] <= least * (1.2 if method == "earmark" else 3)


def test_a_region_serves_as_the_example(track):
    region, *others = track.events["chirp"]
    assert first_round_finds(Search(track.index, region), others) == 5


@pytest.mark.parametrize("kind", ["chirp", "hiss"])
@pytest.mark.parametrize(("noise", "gain"), [(0, 0.01), (0, 8), (0.01, 0.05), (0.01, 6)])
def test_the_example_may_have_any_level_or_background(track, tmp_path, kind, noise, gain):
    example = sounds.example(tmp_path / "example.wav", kind, noise, gain)
    assert first_round_finds(Search(track.index, example), track.events[kind]) == 5


@pytest.mark.parametrize(("rate", "noise"), [(8000, 0.01), (48000, 0.01), (22050, 0)])
def test_other_rates_stereo_and_digital_silence(track, tmp_path, rate, noise):
    audio, events = sounds.scene(rate=rate, noise=noise)
    path = sounds.save(tmp_path / "other.flac", np.column_stack([audio, audio / 2]), rate)
    # Over silence, the example's own noise may be taken for the target until it is rejected.
    curve = listener.oracle_curve(Search(path, track.examples["chirp"]), events["chirp"])
    assert len(curve) == 6
    assert curve[-1] < (7 if noise else 18)
    assert first_round_finds(Search(path, events["chirp"][0]), events["chirp"][1:]) == 5


@pytest.mark.parametrize("rate", [16000, 44100])
def test_noise_that_the_recording_has_lost_to_a_filter_is_not_the_target(track, tmp_path, rate):
    path = sounds.save(tmp_path / "copy.wav", soxr.resample(track.audio, sounds.RATE, rate), rate)
    samples = decode.read(track.examples["chirp"], sounds.RATE)[0]
    (reading,) = interpretations(
        Search(path, (0, 1)).index, frames_of(samples, track.index.filters).spectra
    )
    assert not reading.fine[:, -1].any() and reading.fine[:, :-16].any(axis=0).all()


@pytest.mark.parametrize("kind", ["chirp", "trill", "hiss"])
def test_boundaries_are_fitted_to_the_event(track, kind):
    for suggestion in Search(track.index, track.examples[kind]).suggest(5):
        (truth,) = listener.noticed(suggestion.event, track.events[kind])
        assert np.allclose(suggestion.event, truth, atol=0.1)


def test_a_target_right_beside_a_marked_one_is_found(track, tmp_path):
    audio, rng = track.audio.copy(), np.random.default_rng(5)
    marked = track.events["chirp"][0]
    beside = sounds.place(audio, sounds.sound("chirp", rng), marked[1] + 0.05)
    search = Search(sounds.save(tmp_path / "close.wav", audio), track.examples["chirp"])
    for event in track.events["chirp"]:
        search.feedback(event, [event])
    assert listener.noticed(spans(search.suggest(1))[0], [beside])


def test_a_target_drawn_inside_a_rejected_span_wins(track):
    first, *others = track.events["buzz"]
    search = Search(track.index, track.examples["buzz"])
    search.feedback((first[0] - 1, first[1] + 1), [])
    search.feedback(first, [first])
    assert first_round_finds(search, others) == 5


def test_the_shortlist_of_a_long_recording_keeps_the_best(track, monkeypatch):
    in_full = Search(track.index, track.examples["trill"]).suggest(5)
    monkeypatch.setattr(scores, "SCORED_IN_FULL", 100)
    monkeypatch.setattr(scores, "SHORTLIST", 120)
    shortlisted = Search(track.index, track.examples["trill"]).suggest(5)
    assert np.allclose(spans(shortlisted), spans(in_full), atol=0.02)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seconds", [1, 1.37, 20])
def test_nothing_is_suggested_twice_and_the_search_ends(track, tmp_path, method, seconds):
    path = sounds.save(tmp_path / "brief.wav", track.audio[: int(seconds * sounds.RATE)])
    search, rng = Search(path, (0.2, 0.7), method), np.random.default_rng(0)
    duration, heard = search.index.duration, [Span(0.2, 0.7)]
    while suggestions := search.suggest(4):
        assert all(0 <= s.confidence <= 1 for s in suggestions)
        for span in spans(suggestions):
            assert 0 <= span.start < span.end <= duration
            assert not any(span.overlap(other) for other in heard)
            heard.append(span)
        for span in spans(suggestions):
            events = [Span(span.middle, min(span.end + rng.random(), duration))]
            events = events[: rng.random() < 0.3]
            search.feedback(span, events)
            heard += events
    assert method == "ised" or sum(span.length for span in heard) > 0.98 * duration
    assert search.outlook().stop
    assert search.outlook().remaining == 0


@pytest.mark.parametrize("method", METHODS)
def test_replaying_the_feedback_restores_a_search(track, method):
    events, example = track.events["buzz"], track.examples["buzz"]
    search = Search(track.index, example, method)
    rounds = listener.rounds(search, events)
    heard = spans(step.suggestion for _ in range(3) for step in next(rounds))
    resumed = Search(Index.open(track.folder), example, method)
    resumed.feedback((50, 60), [(51, 52)])
    resumed.suggest(5)
    resumed.forget()
    for span in heard:
        resumed.feedback(span, listener.noticed(span, events))
    assert resumed.outlook() == search.outlook()
    assert resumed.suggest(5) == search.suggest(5)


@pytest.mark.parametrize("method", METHODS)
def test_spans_that_await_an_answer_are_avoided(track, method):
    search = Search(track.index, track.examples["chirp"], method)
    waiting = spans(search.suggest(5))
    further = spans(search.suggest(5, avoid=waiting))
    assert len(further) == 5
    assert not any(a.overlap(b) for a in waiting for b in further)


@pytest.mark.parametrize("method", METHODS)
def test_stopping_is_advised_after_the_last_target(track, method):
    search = Search(track.index, track.examples["chirp"], method)
    assert (search.outlook().remaining, search.outlook().stop) == (None, False)
    outlooks = []
    for _ in listener.rounds(search, track.events["chirp"]):
        outlooks.append(search.outlook())
        if outlooks[-1].stop:
            break
    assert outlooks[-1].found == 6
    assert 3 <= len(outlooks) <= 12
    assert outlooks[0].remaining > outlooks[-1].remaining
    assert all(o.low <= o.remaining <= o.high for o in outlooks)


def test_confidence_falls_once_the_targets_are_found(track):
    rounds = listener.rounds(Search(track.index, track.examples["chirp"]), track.events["chirp"])
    steps = [step for _ in range(4) for step in next(rounds)]
    assert steps[0].suggestion.confidence > 0.5
    assert steps[-1].suggestion.confidence < 0.15


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ((5, 4), "must end after it starts"),
        ((5, float("nan")), "must end after it starts"),
        ((99, 120), "outside the recording of 100 s"),
        ((5, 5.001), "too short"),
        (7, r"must be \(start, end\)"),
        ("missing.wav", "missing.wav.*no such file"),
    ],
)
def test_a_bad_example_is_explained(track, example, message):
    with pytest.raises(EarmarkError, match=message):
        Search(track.index, example)


def test_other_bad_input_is_explained(track, tmp_path):
    with pytest.raises(EarmarkError, match=r"quiet\.wav is silent"):
        Search(track.index, sounds.save(tmp_path / "quiet.wav", np.zeros(9000)))
    with pytest.raises(EarmarkError, match="no search method 'best'"):
        Search(track.index, (1, 2), method="best")
    with pytest.raises(EarmarkError, match=r"gone\.wav"):
        Search(tmp_path / "gone.wav", (1, 2))
    search = Search(track.index, (1, 2))
    with pytest.raises(EarmarkError, match="An event, -1 to 2 s, is outside"):
        search.feedback((0, 2), [(-1, 2)])
    assert search.outlook().found == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("example_seconds", [0.03, 20])
@pytest.mark.parametrize("shape", ["constant", "tone", "click", "second"])
def test_degenerate_recordings_give_sound_answers(tmp_path, method, example_seconds, shape):
    time = np.arange(8 * sounds.RATE) / sounds.RATE
    noise = 0.1 * np.random.default_rng(0).standard_normal(20 * sounds.RATE)
    audio = {
        "constant": 0.5 + 0 * time,
        "tone": 0.99 * np.sin(2000 * time),
        "click": 0.9 * (time == 4),
        "second": noise[: sounds.RATE],
    }[shape]
    example = sounds.save(tmp_path / "example.wav", noise[: int(example_seconds * sounds.RATE)])
    search = Search(sounds.save(tmp_path / "odd.wav", audio), example, method)
    end = search.index.duration
    search.feedback((end - 0.01, end + 0.05), [(end - 0.001, end + 0.05)])
    with np.errstate(invalid="raise", divide="raise"):
        steps = [step for steps in listener.rounds(search, [(0.2, 0.5)]) for step in steps]
    assert sum(len(step.found) for step in steps) == 1
    assert all(0 <= step.suggestion.confidence <= 1 for step in steps)
    assert search.outlook().stop
