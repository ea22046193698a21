import numpy as np

from earmark.audio import encode
from earmark.tasks.search.sound import WavExcerpt


def test_a_wav_with_an_unfinished_header_plays_as_it_was_indexed(tmp_path):
    data = encode.to_bytes(np.random.default_rng(0).uniform(-0.5, 0.5, 24000), 8000, "wav")
    (tmp_path / "a.wav").write_bytes(data[:40] + bytes(4) + data[44:])
    played = b"".join(WavExcerpt(tmp_path / "a.wav", 2, 4).parts())
    assert played[44:] == data[44 + 2 * 16000 :]
