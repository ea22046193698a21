import io
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from django.conf import settings

from earmark.analysis.labelfiles import read_labels
from earmark.base import EarmarkError
from earmark.design.strings import default_strings
from earmark.jobs.worker import run_waiting
from earmark.storage import files
from earmark.tasks.search import engines, owned, sessions, sound
from earmark.tasks.search.local import open_search
from earmark.tasks.search.models import Session
from tests.conftest import run_earmark
from tests.tasks.search.conftest import Page
from tests.tasks.search.recordings import RATE, TARGETS, encoded, example, noise, target_in, track


def body(reply):
    return b"".join(reply.streaming_content) if reply.streaming else reply.content


def test_an_upload_is_indexed_by_a_job(upload, owner, django_user_model):
    session = upload()
    page = Page(session.api)
    assert page.state["status"]["state"] == "indexing"
    assert page.put_round(1).json()["code"] == page.label("a", "target", 1, 2).json()["code"]
    run_waiting()
    assert (page.state["status"]["state"], page.state["duration"]) == ("ready", 90)
    assert list(owned.searches_of(owner)) == [session]
    assert not owned.searches_of(django_user_model.objects.create(username="bo"))


def test_a_lost_index_is_made_again_and_the_labels_stay(page):
    page.label("mine", "target", 5, 6)
    files.remove(Session.objects.get().folder)
    engines.index_in.cache_clear()
    assert page.state["status"]["state"] == "indexing"
    run_waiting()
    assert page.round(1) and page.found() == [(5, 6)]


def test_deleting_a_search_removes_its_recording(page):
    page.label("mine", "target", 5, 6)
    session = Session.objects.get()
    assert owned.describe(session).found == 1
    sessions.delete_search(session)
    assert page.get().status_code == 404
    assert not files.names(f"searches/{session.id.hex}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: encoded(np.zeros(5 * RATE)), "is silent"),
        (lambda: encoded(noise(0.3)), "too short"),
        (lambda: encoded(track())[:100_000], "cut short"),
        (lambda: b"not sound", "cannot be read"),
    ],
)
def test_an_unusable_recording_is_refused_by_its_own_name(open_page, content, cause):
    try:
        message = open_page(content(), "my night.wav").state["status"]["error"]
    except EarmarkError as error:
        message = str(error)
        assert not Session.objects.exists()
    assert message.startswith("my night.wav") and cause in message
    assert str(settings.HOME) not in message


def test_a_silent_example_is_refused_at_once(upload):
    before = files.names("searches")
    with pytest.raises(EarmarkError, match=r"The example chirp\.wav is silent"):
        upload(example=encoded(np.zeros(RATE)))
    assert files.names("searches") == before


@pytest.mark.parametrize(("format", "rate"), [("FLAC", 44100), ("MP3", 22050), ("AIFF", 8000)])
def test_other_formats_rates_and_stereo_just_work(open_page, format, rate):
    stereo = np.outer(track(rate), [1, 0.5])
    page = open_page(encoded(stereo, rate, format), f"garden.{format}")
    assert any(target_in(s["start"], s["end"]) for s in page.round(1))
    heard, heard_rate = soundfile.read(io.BytesIO(body(page.get("audio/?start=61&end=64"))))
    assert heard_rate == rate
    assert np.corrcoef(heard, stereo[61 * rate : 64 * rate, 0])[0, 1] > 0.95


def test_any_range_of_an_excerpt_is_that_part_of_the_whole(page, monkeypatch):
    monkeypatch.setattr(sound, "LARGEST_PART", 5001)
    whole = body(page.get("audio/?start=88.5&end=95"))
    source = soundfile.read(io.BytesIO(encoded(track())), dtype="int16")[0]
    assert np.array_equal(soundfile.read(io.BytesIO(whole), dtype="int16")[0], source[-24000:])
    rng = np.random.default_rng(0)
    for start in [0, 1, 43, 44, 45, len(whole) - 1, *rng.integers(len(whole), size=20)]:
        for last in ("", start, start + 1, start + 100):
            headers = {"Range": f"bytes={start}-{last}", "Accept": "audio/*"}
            reply = page.get("audio/?start=88.5&end=95", headers=headers)
            stop = min(start + 5001 if last == "" else last + 1, len(whole))
            assert (reply.status_code, reply.content) == (206, whole[start:stop])
            assert reply["Content-Range"] == f"bytes {start}-{stop - 1}/{len(whole)}"
    beyond = page.get("audio/?start=88.5&end=95", headers={"Range": f"bytes={len(whole)}-"})
    assert beyond.status_code == 416


@pytest.mark.parametrize(
    "query", ["start=5&end=4", "start=95&end=99", "start=nan&end=1", "start=1"]
)
def test_a_span_that_makes_no_sense_is_refused(page, query):
    assert page.get(f"audio/?{query}").status_code == page.get(f"peaks/?{query}").status_code == 400


def test_peaks_show_the_sounds_where_they_are(page):
    peaks = np.array(page.get("peaks/?start=0&end=10&count=100").json()["peaks"])
    assert peaks[51:57].min() > 0.2 > 0.06 > peaks[:49].max()


@pytest.mark.parametrize("format", ["audacity", "raven", "csv", "jams"])
def test_exports_hold_what_the_person_marked_and_nothing_else(page, format, tmp_path):
    page.round(1)
    for name, verdict, span in [("a", "target", 1), ("b", "other", 2), ("c", "target", 0)]:
        page.label(name, verdict, *TARGETS[span])
    reply = page.get(f"export/{format}/")
    path = tmp_path / re.search(r'filename="(garden-chirp\..*)"', reply["Content-Disposition"])[1]
    path.write_bytes(reply.content)
    read = read_labels(path)
    assert list(read["label"]) == ["chirp", "chirp"]
    assert read[["onset", "offset"]].to_numpy() == pytest.approx(np.array(TARGETS[:2]))


def test_names_stay_text_on_the_page(upload):
    session = upload(name="<b>.wav", label="</title><i>")
    page = Page(session.api).http.get(session.url).text
    assert "<b>" not in page and "<i>" not in page and "&lt;i&gt;" in page


@pytest.fixture
def local(db, tmp_path):
    (tmp_path / "garden.wav").write_bytes(encoded(track()))
    (tmp_path / "chirp.wav").write_bytes(encoded(example()))

    def open_it(example, name="garden.wav", resume=True):
        example = tmp_path / example if isinstance(example, str) else example
        options = {"label": "", "method": "earmark", "resume": resume}
        return open_search(tmp_path / name, example, **options, progress=lambda *_: None)

    return open_it


def test_the_same_audio_and_example_resume_a_search(local, tmp_path):
    first, by_span = local("chirp.wav"), local(TARGETS[0])
    assert Page(by_span.api).found() == [TARGETS[0]]
    (tmp_path / "garden.wav").rename(tmp_path / "moved.wav")
    assert Page(first.api).get("audio/?start=0&end=1").json()["code"] == "moved"
    assert local("chirp.wav", "moved.wav") == first != by_span == local(TARGETS[0], "moved.wav")
    assert Page(first.api).get("audio/?start=0&end=1").status_code == 200
    assert local("chirp.wav", "moved.wav", resume=False) != first
    (tmp_path / "moved.wav").write_bytes(encoded(track()[::-1]))
    assert local("chirp.wav", "moved.wav").folder != first.folder


def test_an_example_outside_the_recording_starts_no_search(local):
    with pytest.raises(EarmarkError, match="outside the recording of 90 s"):
        local((89.0, 95.0))
    assert not Session.objects.exists()


def test_the_command_names_an_example_that_it_cannot_read(tmp_path):
    (tmp_path / "garden.wav").write_bytes(encoded(noise(2)))
    arguments = ("search", tmp_path / "garden.wav", "--example", "chrip.wav")
    done = run_earmark(*arguments, home=tmp_path / "home", check=False)
    assert done.returncode == 1
    assert "'chrip.wav' is neither a file nor a span" in done.stderr


def test_every_word_of_the_screen_is_in_the_strings():
    source = Path(__file__).parents[3] / "frontend/src"
    parts = ["tasks/search/*.ts", "timeline/*.ts", "entries/search.ts"]
    code = "".join(path.read_text() for part in parts for path in source.glob(part))
    used = set(re.findall(r'\btext\("(\w+)"', code))
    used |= set(re.findall(r'"((?:search|help|save|mark|key)_\w+)"', code))
    assert len(used) > 50
    assert used <= default_strings().keys()
