import struct

import av
import numpy as np
import pytest
import soundfile

from earmark.audio import decode, encode
from earmark.base import EarmarkError

RATE = 44100
SWEEP = (0.4 * np.sin(2 * np.pi * (200 + 150 * (t := np.arange(3 * RATE) / RATE)) * t)).astype("f4")
FORMATS = ["wav", "flac", "ogg", "mp3", "m4a", "aiff"]


def write_m4a(path, samples, rate):
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("aac", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples.astype("f4")[None], "fltp", "mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def saved(folder, format):
    path = folder / f"Sön 1.{format.upper()}"
    if format == "m4a":
        write_m4a(path, SWEEP, RATE)
    elif format == "aiff":
        soundfile.write(path, SWEEP, RATE)
    else:
        path.write_bytes(encode.to_bytes(SWEEP, RATE, format))
    return path


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_decodes_in_time_with_its_source(tmp_path, format):
    path = saved(tmp_path, format)
    samples, rate = decode.read(path)
    assert (rate, samples.dtype, decode.probe(path).channels) == (RATE, np.float32, 1)
    assert (len(samples) / RATE, decode.probe(path).duration) == pytest.approx((3, 3), abs=0.06)
    assert np.corrcoef(samples[: len(SWEEP)], SWEEP)[0, 1] > 0.99


@pytest.mark.parametrize("format", ["flac", "mp3"])
def test_blocks_are_even_and_join_into_the_whole(tmp_path, format):
    path = saved(tmp_path, format)
    blocks = list(decode.blocks(path, 16000, 0.7))
    assert [len(block) for block in blocks] == [11200] * 4 + [3200]
    assert np.concatenate(blocks) == pytest.approx(decode.read(path, 16000)[0], abs=1e-5)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0, 0.01, 0.7])
def test_a_file_cut_short_is_named(tmp_path, format, share):
    path = saved(tmp_path, format)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(EarmarkError, match="Sön 1"):
        decode.read(path)


def test_a_wav_written_to_a_pipe_is_whole(tmp_path):
    data = bytearray(encode.to_bytes(SWEEP, RATE, "wav"))
    data[4:8] = data[40:44] = b"\xff" * 4
    (tmp_path / "piped.wav").write_bytes(data)
    assert len(decode.read(tmp_path / "piped.wav")[0]) == len(SWEEP)


def test_channels_are_averaged(tmp_path):
    (tmp_path / "a.flac").write_bytes(encode.to_bytes(np.c_[SWEEP, 0 * SWEEP], RATE))
    assert decode.read(tmp_path / "a.flac")[0] == pytest.approx(SWEEP / 2, abs=2**-16)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0.1, np.nan], RATE, "FLOAT")
    with pytest.raises(EarmarkError, match="not numbers"):
        decode.read(tmp_path / "a.wav")


def test_16_bit_samples_survive_a_round_trip(tmp_path):
    every = np.arange(-32768, 32768, dtype=np.float32) / 32768
    (tmp_path / "a.flac").write_bytes(encode.to_bytes(every, RATE))
    assert np.array_equal(decode.read(tmp_path / "a.flac")[0], every)


@pytest.mark.parametrize("tail", [b"\0" * 600, b"LYRICSBEGIN" + b"abc" * 200], ids=["pad", "tag"])
def test_what_follows_an_mp3s_sound_is_ignored(tmp_path, tail):
    (tmp_path / "a.mp3").write_bytes(encode.to_bytes(SWEEP, RATE, "mp3") + tail)
    assert len(decode.read(tmp_path / "a.mp3")[0]) / RATE == pytest.approx(3, abs=0.06)


def ape_tag(content, header=True):
    def edge(flags):
        return b"APETAGEX" + struct.pack("<4I8x", 2000, len(item) + 32, 1, flags)

    item = struct.pack("<2I", len(content), 2) + b"Cover Art (Front)\0" + content
    return edge(0xA0000000) + item + edge(0x80000000) if header else item + edge(0)


ART = np.random.default_rng(0).bytes(2**17)
ID3_EDGE = b"\4\0\x10" + bytes([0, 8, 0, 0])
LARGE_TAGS = {
    "ape": ape_tag(ART),
    "ape without a header": ape_tag(ART, header=False),
    "id3v2": b"ID3" + ID3_EDGE + ART + b"3DI" + ID3_EDGE,
    "three": ape_tag(ART) + b"LYRICSBEGIN" + b"la" * 5000 + b"010011LYRICS200TAG" + bytes(125),
}


@pytest.mark.parametrize("tag", LARGE_TAGS)
def test_a_large_trailing_tag_is_no_sound_and_hides_no_cut(tmp_path, tag):
    path = saved(tmp_path, "mp3")
    data, (plain, _) = path.read_bytes(), decode.read(path)
    path.write_bytes(data + LARGE_TAGS[tag])
    assert np.array_equal(decode.read(path)[0], plain)
    assert decode.probe(path).duration == pytest.approx(3)
    path.write_bytes(data[: len(data) // 2] + LARGE_TAGS[tag])
    with pytest.raises(EarmarkError, match="cut short"):
        decode.read(path)


def test_a_variable_rate_mp3_without_a_header_has_its_true_length(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 3 * RATE)
    data = encode.to_bytes(np.r_[np.zeros(RATE), noise], RATE, "mp3")
    (tmp_path / "a.mp3").write_bytes(data[data.index(b"\xff\xfb", 4) :])
    length = len(decode.read(tmp_path / "a.mp3")[0])
    assert decode.probe(tmp_path / "a.mp3").duration == pytest.approx(length / RATE, abs=0.001)


def test_mp3s_of_two_rates_joined_into_one_file_are_refused_by_name(tmp_path):
    parts = [encode.to_bytes(SWEEP, rate, "mp3") for rate in (RATE, 32000)]
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts))
    with pytest.raises(EarmarkError, match=r"joined\.mp3 .* change part way"):
        decode.read(tmp_path / "joined.mp3")


def test_reading_ahead_gives_the_same_blocks_and_the_same_errors(tmp_path):
    path = saved(tmp_path, "mp3")
    blocks = list(decode.ahead(decode.blocks(path, RATE, 0.5)))
    assert np.array_equal(np.concatenate(blocks), decode.read(path)[0])
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(EarmarkError, match="cut short"):
        list(decode.ahead(decode.blocks(path, RATE, 0.5)))


COMMENT = b"LIST\x10\0\0\0INFOICMT\4\0\0\0abc\0"


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("tail", [b"", COMMENT], ids=["", "metadata"])
@pytest.mark.parametrize(
    "declared",
    [lambda size: 0, lambda size: size // 3, lambda size: size + 488],
    ids=["never written", "last written part way", "with the header counted"],
)
def test_a_wav_whose_recorder_wrote_the_wrong_size_is_whole(tmp_path, subtype, tail, declared):
    soundfile.write(path := tmp_path / "a.wav", np.c_[SWEEP, SWEEP], RATE, subtype)
    data, (whole, _) = bytearray(path.read_bytes()), decode.read(path)
    start = data.index(b"data") + 8
    size = declared(len(data) - start)
    struct.pack_into("<I", data, 4, start - 8 + size)
    struct.pack_into("<I", data, start - 4, size)
    path.write_bytes(data + tail)
    assert decode.probe(path).duration == 3
    assert np.array_equal(decode.read(path)[0], whole)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"note\3\0\0\0abc", b""),
        (b"", bytes(5000)),
        (b"", b"abcd\x88\x13\0\0" + ART[:5000]),
        (b"", b"ID3\3" + ART),
    ],
    ids=["no pad byte", "padding", "a maker's chunk", "a tag"],
)
def test_what_surrounds_a_wavs_sound_is_no_sound(tmp_path, before, after):
    data = encode.to_bytes(SWEEP, RATE, "wav")
    (tmp_path / "a.wav").write_bytes(data[:36] + before + data[36:] + after)
    assert len(decode.read(tmp_path / "a.wav")[0]) == len(SWEEP)
