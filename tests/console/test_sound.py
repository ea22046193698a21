"""An ultrasonic stereo recording, from its upload to the report's player."""

import base64
import io
import random

import numpy as np
import pytest
import soundfile

from earmark.audio import encode
from earmark.base import EarmarkError
from earmark.collect import studies
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.monitoring import timing
from earmark.report import listening
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import SimulatedPerson
from tests.collect.conftest import Person
from tests.soundscapes.test_as_recorded import hiss, peak_hz, with_call

RATE = 256_000
STUDY = """
name: pilot
participants_per_cell: 1
between: {way: {usual: {}, slower: {slowdown: 20, plays: 1}, raw: {slowdown: 1}}}
recordings: {folder: field}
steps: [annotate: {visualization: none}]
"""


def heard(content):
    """(seconds, hertz) of a file whose two channels are in antiphase."""
    samples, rate = soundfile.read(io.BytesIO(content))
    assert samples[:, 0] == pytest.approx(-samples[:, 1], abs=1e-4)
    return pytest.approx((len(samples) / rate, peak_hz(samples[:, 0], rate)), rel=0.001)


def test_every_player_gets_it_slowed_and_every_time_allows_for_that(owner):
    sound, study = with_call(hiss(1, RATE), RATE, 80_000), owner.start(STUDY)
    night = encode.to_bytes(np.c_[sound, -sound], RATE, "wav")
    owner.upload({"field/night.wav": night, "field/night.txt": b"0.5\t0.55\tbat\n"})
    assert owner.generate()["build"]["state"] == "done"
    (check,) = [i for i in owner.call("get", "checklist/")["items"] if i["title"] == "Sound"]
    assert "night.wav" in check["note"]
    study.refresh_from_db()
    studies.move(study, "open")
    assert timing.expected(study).seconds == pytest.approx(12 + (3 * 10 + 1 * 20 + 3 * 1) / 3)

    for person in [Person(study) for _ in range(3)]:
        screen = person.screen
        slowdown, audio = screen.get("slowdown", 1), person.http.get(screen["audio"]).getvalue()
        assert screen["duration"] == 1
        assert slowdown == 1 or heard(audio) == (slowdown, 80_000 / slowdown)
        simulated = reply_to(screen, person.hints(), SimulatedPerson(random.Random(0), None))
        assert simulated.seconds > slowdown and simulated.answer["plays_used"] == 1
        person.put("drafts", revision=1, answer={"listened": {"page": [[0, 0.5]]}})
        assert person.join().json()["state"]["screen"]["listened"] == [{"page": [[0, 0.5]]}]
        person.send(person.right_answer() | {"plays_used": 1.0}, elapsed=15)

    data = dataset_of(study)
    trials = data.trials.sort_values("slowed_by")
    assert list(trials["slowed_by"]) == [1, 10, 20]
    assert list(trials["flags"]) == ["", "", "speeding"]
    assert list(trials["plays_allowed"].fillna(0)) == [0, 0, 1]
    assert list(trials["plays_used"]) == list(trials["score"]) == [1, 1, 1]
    assert data.audio("night").read_bytes() == night

    procedure = " ".join(data.info.methods["Procedure"])
    assert "With way “slower”, they could play any part of the sound only once." in procedure
    assert "With way “slower”, the sound was slowed 20 times." in procedure

    page = owner.pages.get("/console/studies/pilot/stimuli/").text
    address = page.partition('<audio preload="none" controls src="')[2].partition('"')[0]
    assert 'data-slowdown="10"' in page
    assert heard(owner.pages.get(address).getvalue()) == (10, 8000)
    imported = data.replace(data.info, stimuli=data.stimuli.drop(columns="auto_slowdown"))
    for source in (data, imported):
        sound = listening.sounds(source, ["night"])["night"]
        assert sound["slowed"] == 10
        assert heard(base64.b64decode(sound["src"].partition(",")[2])) == (10, 8000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [annotate: {slowdown: 2.5}]", "give `auto`, or a whole number"),
        ("steps: [annotate: {slowdown: true}]", "give `auto`, or a whole number"),
        ("steps: [annotate: {plays: 0}]", "greater than or equal to 1"),
        ("steps: [search: {plays: 2}]\nwithin: {task: [dog]}", "does not apply"),
        ("steps: [search: {slowdown: 2}]\nwithin: {task: [dog]}", "does not apply"),
    ],
)
def test_a_setting_that_cannot_be_met_is_refused(text, message):
    with pytest.raises(EarmarkError, match=message):
        parse_study({"study.yaml": f"name: a\nparticipants_per_cell: 1\nsoundscapes: {{}}\n{text}"})
