import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile as sf

from earmark.audio.effects import compiled_librosa
from earmark.base import EarmarkError
from earmark.search import Index, Search, build_index, spectra
from tests.search import sounds


@pytest.mark.parametrize("size", [100, 992, 5000, 100_000])
def test_frames_do_not_depend_on_the_block_size(size):
    audio = np.random.default_rng(0).standard_normal(30_001).astype(np.float32)
    whole = spectra.frames_of(audio, spectra.mel_filters())
    blocks = (audio[i : i + size] for i in range(0, len(audio), size))
    parts = list(spectra.analyse(blocks, spectra.mel_filters()))
    assert len(whole.mfcc) == 31
    assert np.allclose(np.concatenate([part.mfcc for part in parts]), whole.mfcc, atol=1e-3)
    assert np.allclose(spectra.joined(p.spectra for p in parts).quick, whole.spectra.quick)


def test_mfccs_follow_librosa(track):
    audio = track.audio[496 : 20 * sounds.RATE]
    librosa = compiled_librosa()
    theirs = librosa.feature.mfcc(y=audio, sr=sounds.RATE, n_mfcc=13, n_fft=1984, hop_length=992)
    ours, theirs = track.index.mfcc[2:400], theirs.T[2:400]
    assert all(np.corrcoef(ours[:, i], theirs[:, i])[0, 1] > 0.99 for i in range(13))


def test_patches_built_in_chunks_equal_those_of_one_pass(track):
    index = track.index
    patches, _ = index.embed(index.spectra(0, index.frames), index.floor(0, index.frames))
    assert np.allclose(patches, index.patches, atol=0.02)


def test_peaks_show_the_waveform(track):
    expected = np.abs(track.audio).reshape(25, -1).max(1)
    assert np.isclose(track.index.peaks(25), expected, atol=1e-3).sum() >= 23  # Edges are rounded.
    start, end = track.events["buzz"][0]
    before, during = track.index.peaks(2, 2 * start - end - 0.05, end - 0.05)
    assert during > before
    assert len(track.index.peaks(4000, 99.9, 100)) == 4000


def test_progress_rises_to_the_total(track, tmp_path):
    told = []
    index = build_index(track.path, tmp_path / "index", lambda *pair: told.append(pair))
    assert index.duration == 100
    assert len(told) > 5
    assert told == sorted(told)
    assert told[-1] == (100, 100)


def test_an_index_opens_without_heavy_imports(track):
    code = (
        "import sys; from earmark.search import Index; Index.open(sys.argv[1]).peaks(9);"
        "assert not {'scipy', 'soundfile', 'librosa'} & set(sys.modules);"
        "from earmark.search import Search; Search(Index.open(sys.argv[1]), sys.argv[2]).suggest();"
        "assert 'librosa' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, track.folder, track.examples["chirp"]], check=True)


def test_indexing_waits_for_no_compiler(track, tmp_path):
    code = "import sys; from earmark.search import build_index; build_index(*sys.argv[1:])"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    subprocess.run([sys.executable, "-c", code, track.path, tmp_path / "i"], env=env, check=True)
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("method", ["earmark", "ised"])
def test_an_index_from_before_filters_were_stored_suggests_the_same(track, tmp_path, method):
    folder = shutil.copytree(track.folder, tmp_path / "index")
    facts = json.loads((folder / "index.json").read_text())
    for path in list(folder.glob("*-filters")):
        del facts["bytes"][path.name]
        path.unlink()
    (folder / "index.json").write_text(json.dumps(facts))
    old, new = (
        Search(i, track.examples["chirp"], method) for i in (Index.open(folder), track.index)
    )
    assert old.suggest() == new.suggest()


def test_a_file_is_indexed_again_only_when_it_changes(track, tmp_path):
    path = sounds.save(tmp_path / "a.wav", track.audio[: 9 * sounds.RATE])
    first = Search(path, (2, 3)).index
    assert Search(str(path), (2, 4), method="ised").index is first
    sounds.save(path, track.audio[: 7 * sounds.RATE])
    assert Search(path, (2, 3)).index.duration == 7


@pytest.mark.parametrize(
    ("fault", "message"),
    [("silent", "is silent"), ("short", "too short"), ("cut", "cut short"), ("text", "be read")],
)
def test_a_bad_recording_is_named_and_leaves_nothing(track, tmp_path, fault, message):
    path = tmp_path / "bad.wav"
    sounds.save(path, track.audio[:5000] if fault == "short" else np.zeros(90_000))
    if fault in ("cut", "text"):
        path.write_bytes(track.path.read_bytes()[:200_000] if fault == "cut" else b"no audio")
    with pytest.raises(EarmarkError, match=rf"bad\.wav.*{message}"):
        build_index(path, tmp_path / "index")
    assert list(tmp_path.iterdir()) == [path]


def test_float_samples_on_an_integer_scale_are_refused(track, tmp_path):
    sf.write(tmp_path / "huge.wav", track.audio[:50_000] * 2**15, sounds.RATE, "FLOAT")
    with pytest.raises(EarmarkError, match="full scale is 1"):
        build_index(tmp_path / "huge.wav", tmp_path / "index")


def test_a_damaged_index_is_refused_and_can_be_replaced(track, tmp_path):
    folder = shutil.copytree(track.folder, tmp_path / "index")
    (folder / "patches").write_bytes(b"\0" * 384)
    with pytest.raises(EarmarkError, match="Index the recording again"):
        Index.open(folder)
    assert np.array_equal(build_index(track.path, folder).patches, track.index.patches)


@pytest.mark.parametrize("name", ["notes.txt", "index.json"])
def test_a_folder_of_other_files_is_left_alone(track, tmp_path, name):
    (tmp_path / name).write_text("{}")
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(EarmarkError, match="holds other files"):
        build_index(track.path, tmp_path)
    assert (tmp_path / "thesis.tex").read_text() == "mine"
