import json
import unicodedata

import numpy as np
import pytest

from earmark.audio import pictures
from earmark.base import EarmarkError
from earmark.soundscapes import generate
from earmark.soundscapes.bank import open_bank
from tests.audio.test_decode import write_m4a
from tests.soundscapes.helpers import RATE, make_bank, study, tables, tone, write


def test_the_built_in_takes_are_varied_and_their_classes_distinct(tmp_path):
    bank = open_bank(study(tmp_path))
    assert bank.synthetic
    assert {"knock", "speech"} < set(bank.labels)
    clips = [clip for label in bank.labels for clip in bank.clips(label)]
    assert len(bank.labels) >= 8
    assert all(len(bank.clips(label)) >= 19 for label in bank.labels)
    samples = [clip.samples(RATE) for clip in clips]
    assert len({take.tobytes() for take in samples}) == len(clips)
    bands = [pictures.band_powers(take, RATE, 32, 24) for take in samples]
    decibels = [np.log10(b / b.max() + 1e-5) for b in bands]
    features = np.array([np.r_[d.mean(axis=0), d.std(axis=0)] for d in decibels])
    distances = np.square(features[:, None] - features).sum(axis=2) + 1e9 * np.eye(len(clips))
    nearest = [
        clips[other].label == clip.label
        for clip, other in zip(clips, distances.argmin(1), strict=True)
    ]
    assert np.mean(nearest) > 0.9


def test_a_bank_as_people_keep_it(tmp_path):
    root, door = tmp_path / "my sounds", unicodedata.normalize("NFD", "porte fermée")
    write(
        root / door / "Clac 1.WAV",
        np.c_[tone(rate=96000), tone(rate=96000)],
        96000,
        subtype="PCM_24",
    )
    write(root / door / "takes/2.Aiff", tone(rate=8000), 8000, format="AIFF", subtype="PCM_S8")
    write(root / "dog/a.flac", np.tile(tone()[:, None], 6))
    write(root / "dog/a.ogg")
    write(root / "dog/b.MP3", tone(rate=44100), 44100, format="MP3")
    write_m4a(root / "dog/c.m4a", tone(rate=48000), 48000)
    for stray in (".DS_Store", "dog/._a.flac", "dog/Thumbs.db", "__MACOSX/dog/a.wav", "notes.csv"):
        (root / stray).parent.mkdir(parents=True, exist_ok=True)
        (root / stray).write_bytes(b"\0\1junk")
    made = study(tmp_path, sounds="my sounds", event_count=4)
    bank = open_bank(made)
    assert bank.labels == ["dog", "porte fermée"]
    durations = [clip.duration for label in bank.labels for clip in bank.clips(label)]
    assert durations == pytest.approx([1] * 6, abs=0.03)
    generate(made, tmp_path / "out", sources=True)
    assert tables(tmp_path / "out")[1]["source"].nunique() == 6
    assert len(list((tmp_path / "out/sources/foreground").glob("*/*"))) == 6


@pytest.mark.parametrize(
    ("audio", "table", "text"),
    [
        (
            "audio",
            "meta/esc50.csv",
            "filename,fold,target,category,esc10\n1.wav,1,0,dog,True\n2.wav,1,4,rain,False\n",
        ),
        (
            "audio/fold1",
            "metadata/UrbanSound8K.csv",
            "slice_file_name,fsID,start,classID,class\n1.wav,5,0,3,dog\n2.wav,6,0,1,rain\n",
        ),
        (
            ".",
            "Labels.CSV",
            "My sounds;\r\n\r\nFile Name;Label\r\n1;dog\r\n;\r\nC:\\sounds\\2.WAV; rain \r\n",
        ),
    ],
)
def test_a_table_gives_the_classes(tmp_path, audio, table, text):
    for name in ("1.wav", "2.wav", "unlisted.wav"):
        write(tmp_path / "bank" / audio / name)
    (tmp_path / "bank" / table).parent.mkdir(exist_ok=True)
    (tmp_path / "bank" / table).write_text(text)
    bank = open_bank(study(tmp_path, sounds="bank"))
    found = {label: [file[-5:] for file in files] for label, files in bank.files.items()}
    assert found == {"dog": ["1.wav"], "rain": ["2.wav"]}


def test_credits_carry_through(tmp_path):
    make_bank(tmp_path, classes=2, clips=1)
    (tmp_path / "bank/LICENSE").write_text("CC BY 4.0, Zoë\n")
    (tmp_path / "bank/credits.csv").write_text(
        "file,author,license\nclass0/0.wav,Ann,CC0\nclass1/0.wav,Bo,CC0\n"
    )
    generate(study(tmp_path, sounds="bank", labels=["class0"]), tmp_path / "out")
    info = json.loads((tmp_path / "out/set.json").read_text())
    assert (info["labels"], info["synthetic"]) == (["class0"], False)
    assert info["credits"] == [
        {"file": "LICENSE", "credit": "CC BY 4.0, Zoë"},
        {"file": "class0/0.wav", "credit": "Ann; CC0"},
    ]


def test_every_silent_or_broken_file_is_named_before_any_work(tmp_path):
    make_bank(tmp_path)
    write(tmp_path / "bank/class0/quiet.wav", np.full(RATE, 0.1))
    (tmp_path / "bank/class1/text.mp3").write_text("not sound")
    cut = write(tmp_path / "bank/class2/cut.wav")
    cut.write_bytes(cut.read_bytes()[:9000])
    with pytest.raises(
        EarmarkError, match=r"quiet.wav is silent.*\n.*text.mp3.*\n.*cut.wav.*cut short"
    ):
        generate(study(tmp_path, sounds="bank", per_cell=1), tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bank", "study.yaml"]


@pytest.mark.parametrize(
    ("files", "table", "message"),
    [
        ([], None, "There is no folder"),
        (["a.wav"], None, "No class is known for a.wav"),
        (["audio/a.wav"], "name,kind\na.wav,dog\n", "No class is known(.|\n)*no column 'file'"),
        (["a.wav"], "file,label\nb.wav,dog\n", "line 2: there is no audio file 'b.wav'"),
        (["x/a.wav", "y/a.wav"], "file,label\na.wav,dog\n", "could be x/a.wav, y/a.wav"),
        (["a.wav"], "file,label\na.wav,dog\na.wav,cat\n", "line 3: a.wav needs exactly one class"),
    ],
)
def test_an_unclear_bank_is_refused(tmp_path, files, table, message):
    for name in files:
        write(tmp_path / "bank" / name)
    if table:
        (tmp_path / "bank/meta.csv").write_text(table)
    with pytest.raises(EarmarkError, match=message):
        open_bank(study(tmp_path, sounds="bank"))


def test_a_label_cannot_lead_out_of_the_set(tmp_path):
    write(tmp_path / "bank/a.wav")
    (tmp_path / "bank/meta.csv").write_text("file,label\na.wav,=../../<b>x\n")
    generate(study(tmp_path, sounds="bank"), tmp_path / "out", sources=True)
    assert len(list((tmp_path / "out/sources/foreground").glob("*/*.wav"))) == 1
    assert "<b>x" not in (tmp_path / "out/index.html").read_text()
    assert ",'=../" in (tmp_path / "out/events.csv").read_text()


def test_a_clip_too_high_for_the_scenes_rate_is_refused(tmp_path):
    write(tmp_path / "bank/bat/a.wav", tone(1, 40_000, 192_000), 192_000)
    with pytest.raises(EarmarkError, match="no sound below 8000 Hz"):
        open_bank(study(tmp_path, sounds="bank")).clips("bat")
