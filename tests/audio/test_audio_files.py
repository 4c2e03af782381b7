import os
import struct
import subprocess
import sys

import av
import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import AudioPreprocessing, Hparams
from helpers.audio import audio_info, read_audio
from helpers.audio.files import MAX_CLIP_SECONDS, check_speech
from helpers.audio.writing import check_writable, encode_audio, open_sound_file
from helpers.errors import InputError

ap = AudioPreprocessing()


def tone(rate=22050, seconds=1.0):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)).astype(np.float32)


def noise(seconds=2, rate=22050):
    return np.random.default_rng(0).uniform(-0.5, 0.5, seconds * rate).astype(np.float32)


def assert_is_the_tone(audio):
    assert audio.dtype == torch.float32
    assert audio.shape == (22050,)
    assert torch.fft.rfft(audio).abs().argmax() == 440
    assert audio.square().mean().sqrt() == pytest.approx(0.5 / 2**0.5, rel=0.05)


def refusal(path, cause):
    with pytest.raises(InputError, match=cause) as caught:
        ap.load(path)
    assert path.name in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 24000, 44100, 48000, 96000])
@pytest.mark.parametrize("channels", [1, 2, 6])
def test_any_rate_and_channel_count_keeps_pitch_length_and_level(tmp_path, rate, channels):
    soundfile.write(tmp_path / "a.wav", np.tile(tone(rate)[:, None], channels), rate)
    assert_is_the_tone(ap.load(tmp_path / "a.wav"))
    assert audio_info(tmp_path / "a.wav") == (1.0, rate, channels)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")]
    + [("a.flac", "PCM_24"), ("a.ogg", "VORBIS"), ("a.ogg", "OPUS"), ("a.mp3", None), ("a.aiff", None)]
    + [("A.WAV", None), ("말 소리.wav", None)],
)
def test_any_encoding_gives_the_same_sound(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, tone(48000), 48000, subtype)
    assert_is_the_tone(ap.load(str(tmp_path / name)))


def test_the_contents_decide_the_format_not_the_name(tmp_path):
    (tmp_path / "a.mp3").write_bytes(encode_audio(tone(), 22050, "FLAC"))
    assert_is_the_tone(ap.load(tmp_path / "a.mp3"))


def test_a_name_that_is_not_utf8_is_read(tmp_path):
    try:
        path = tmp_path / os.fsdecode("소리.wav".encode("cp949"))
        path.write_bytes(encode_audio(tone(), 22050, "WAV"))
    except (OSError, UnicodeError):
        pytest.skip("this file system allows only Unicode names")
    assert_is_the_tone(ap.load(path))
    assert_is_the_tone(ap.load(record(path, tone(48000), "webm", "libopus")))


@pytest.mark.parametrize(("right", "gain"), [(1, 1), (0, 0.5), (-1, 1), (-0.9, 1)])
def test_channels_are_averaged_unless_they_cancel(tmp_path, right, gain):
    soundfile.write(tmp_path / "a.wav", np.stack([tone(), right * tone()], axis=1), 22050, "FLOAT")
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav")[0], gain * tone(), atol=1e-6)


@pytest.mark.parametrize("size", [0, 0x7FFFFFFF, 0xFFFFFFFF])
@pytest.mark.parametrize("fields", [(40,), (4, 40)])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, size, fields):
    data = bytearray(encode_audio(tone(), 22050, "WAV"))
    for offset in fields:
        struct.pack_into("<I", data, offset, size)
    (tmp_path / "a.wav").write_bytes(data)
    assert_is_the_tone(ap.load(tmp_path / "a.wav"))
    assert (tmp_path / "a.wav").read_bytes() == data


@pytest.mark.parametrize("format", ["WAV", "OGG", "MP3"])
def test_a_tag_after_the_samples_is_not_damage(tmp_path, format):
    (tmp_path / "a").write_bytes(encode_audio(tone(), 22050, format) + b"TAG" + bytes(125))
    assert_is_the_tone(ap.load(tmp_path / "a"))


@pytest.mark.parametrize("format", ["WAV", "WAVEX", "RF64", "AIFF", "FLAC", "OGG", "MP3"])
@pytest.mark.parametrize("kept", [0.001, 0.3, 0.6, 0.99])
def test_a_truncated_file_is_refused(tmp_path, format, kept):
    data = encode_audio(noise(), 22050, format)
    (tmp_path / "cut").write_bytes(data[: int(len(data) * kept)])
    refusal(tmp_path / "cut", "truncated")


def test_an_ogg_with_no_end_mark_is_read(tmp_path):
    data = encode_audio(noise(), 22050, "OGG")
    (tmp_path / "whole.ogg").write_bytes(data)
    (tmp_path / "open.ogg").write_bytes(data[: data.rfind(b"OggS")])
    audio = ap.load(tmp_path / "open.ogg")
    assert len(audio) > 22050 and torch.equal(audio, ap.load(tmp_path / "whole.ogg")[: len(audio)])


def mp3_without_summary(samples, **options):
    data = encode_audio(samples, 22050, "MP3", **options)
    return data[data.index(data[:2], 100) :]


@pytest.mark.parametrize("options", [{}, {"bitrate_mode": "CONSTANT", "compression_level": 0.5}])
@pytest.mark.parametrize("silence", [(0, 44100), (44100, 0)])
def test_an_mp3_that_states_no_length_is_read_to_its_end(tmp_path, options, silence):
    path = tmp_path / "a.mp3"
    path.write_bytes(mp3_without_summary(np.pad(noise(1), silence), **options))
    assert len(ap.load(path)) / 22050 == audio_info(path).seconds == pytest.approx(3, abs=0.1)


def test_missing_and_empty_files_are_named(tmp_path):
    refusal(tmp_path / "absent.wav", "missing")
    refusal(tmp_path, "not a file")
    (tmp_path / "nothing.wav").touch()
    refusal(tmp_path / "nothing.wav", "is empty")
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 22050)
    refusal(tmp_path / "header.wav", "is empty")
    (tmp_path / "page.wav").write_text("<html>Not found</html>", encoding="utf-8")
    refusal(tmp_path / "page.wav", "not audio")


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38])
def test_samples_that_would_poison_features_are_refused(tmp_path, value):
    samples = tone()
    samples[100] = value
    soundfile.write(tmp_path / "a.wav", samples, 44100, "FLOAT")
    refusal(tmp_path / "a.wav", "NaN")


def record(path, samples, format, codec, video=False, rate=48000, **options):
    with path.open("wb") as file, av.open(file, "w", format=format, options=options) as container:
        container.metadata["title"] = "TITLE!"
        film = container.add_stream("mpeg4", rate=1, width=16, height=16) if video else None
        sound = container.add_stream(codec, rate=rate, layout="stereo", bit_rate=128_000)
        for _ in range(3 * video):
            container.mux(film.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        frame = av.AudioFrame.from_ndarray(np.stack([samples, samples]), "fltp", "stereo")
        frame.rate, frame.pts = rate, 0
        container.mux([*sound.encode(frame), *sound.encode(None)])
    return path


RECORDERS = {
    "phone.m4a": {"format": "mp4", "codec": "aac"},
    "m4a in disguise.wav": {"format": "mp4", "codec": "aac", "movflags": "faststart"},
    "film.mp4": {"format": "mp4", "codec": "aac", "video": True},
    "saved.webm": {"format": "webm", "codec": "libopus"},
    "브라우저.webm": {"format": "webm", "codec": "libopus", "live": "1"},
    "bare.aac": {"format": "adts", "codec": "aac"},
    "old.wma": {"format": "asf", "codec": "wmav2"},
}


@pytest.mark.parametrize("name", RECORDERS)
def test_what_phones_and_browsers_record_is_read(tmp_path, name):
    path = record(tmp_path / name, tone(48000, 1.2), **RECORDERS[name])
    assert_is_the_tone(ap.load(path)[2205:24255])
    assert audio_info(path) == (pytest.approx(1.2, abs=0.06), 48000, 2)


@pytest.mark.parametrize("name", ["phone.m4a", "saved.webm"])
def test_a_title_that_is_not_utf8_is_no_damage(tmp_path, name):
    path = record(tmp_path / name, tone(48000, 1.2), **RECORDERS[name])
    assert b"TITLE!" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"TITLE!", "말소리".encode("cp949")))
    assert_is_the_tone(ap.load(path)[2205:24255])


@pytest.mark.parametrize("name", list(RECORDERS)[:4])
def test_half_of_a_phone_recording_is_refused(tmp_path, name):
    path = record(tmp_path / name, noise(2, 48000), **RECORDERS[name])
    os.truncate(path, path.stat().st_size // 2)
    refusal(path, "truncated")


def test_a_streamed_wav_may_have_many_channels(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile(tone()[:, None], 9), 22050)
    data = (tmp_path / "a.wav").read_bytes()
    (tmp_path / "a.wav").write_bytes(data[:40] + bytes(4) + data[44:])
    assert_is_the_tone(ap.load(tmp_path / "a.wav"))


def test_a_long_recording_that_states_no_length_is_refused(tmp_path):
    path = record(tmp_path / "a.aac", np.zeros(8000 * 125, np.float32), "adts", "aac", rate=8000)
    refusal(path, "the limit is 120 seconds")


def test_a_playlist_does_not_lead_to_other_files(tmp_path):
    ap.save(tmp_path / "other.wav", tone())
    (tmp_path / "a.m4a").write_text("ffconcat version 1.0\nfile other.wav\n", encoding="utf-8")
    refusal(tmp_path / "a.m4a", "not audio")


def test_a_long_recording_is_refused_without_decoding(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "limit.wav", np.zeros(8000 * MAX_CLIP_SECONDS), 8000, "PCM_U8")
    soundfile.write(tmp_path / "over.wav", np.zeros(8000 * (MAX_CLIP_SECONDS + 1)), 8000, "PCM_U8")
    monkeypatch.delattr(soundfile.SoundFile, "read")
    assert audio_info(tmp_path / "limit.wav").seconds == MAX_CLIP_SECONDS
    refusal(tmp_path / "over.wav", "the limit is 120 seconds")


def test_an_absurd_sample_rate_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone()[:100], 2)
    refusal(tmp_path / "a.wav", "sample rate of 2 Hz")


@settings(max_examples=150)
@given(
    format=st.sampled_from(["WAV", "FLAC", "OGG", "MP3", "phone.m4a", "saved.webm"]),
    damage=st.dictionaries(
        st.integers(0, 120) | st.integers(-700, 400), st.integers(0, 255), min_size=1, max_size=4
    ),
)
def test_a_damaged_header_gives_finite_samples_or_a_clear_error(tmp_path_factory, format, damage):
    path, samples = tmp_path_factory.getbasetemp() / "damaged", tone(seconds=0.2)
    if format in RECORDERS:
        data = bytearray(record(path, samples, **RECORDERS[format]).read_bytes())
    else:
        data = bytearray(encode_audio(samples, 22050, format))
    for offset, value in damage.items():
        data[offset] = value
    path.write_bytes(data)
    try:
        assert ap.load(path).isfinite().all()
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros(22050), 22050, "silent"),
        (np.full(22050, 0.2), 22050, "silent"),
        (np.sign(noise()) / 32768, 22050, "silent"),
        (tone()[:1023], 22050, "too short"),
        (tone()[:2000], 44100, "too short"),
        (np.zeros(0), 22050, "too short"),
    ],
)
def test_a_clip_with_nothing_to_learn_is_named(samples, rate, cause):
    with pytest.raises(InputError, match=f"clip 7 is {cause}"):
        check_speech(samples, rate, Hparams(), "clip 7")


def test_one_quiet_window_is_enough():
    assert check_speech(tone()[:1024] / 100, 22050, Hparams(), "clip") is None
    assert check_speech(tone(8000)[:400], 8000, Hparams(), "clip") is None


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3"])
def test_saved_audio_loads_again(tmp_path, suffix):
    path = tmp_path / "new folder" / f"a{suffix}"
    ap.save(path, torch.from_numpy(tone()))
    assert_is_the_tone(ap.load(path))
    assert list(path.parent.iterdir()) == [path]


def test_loud_audio_is_turned_down_not_clipped(tmp_path):
    ap.save(tmp_path / "a.wav", tone() * 10)
    np.testing.assert_allclose(ap.load(tmp_path / "a.wav"), tone() * 2, atol=1e-4)


def test_a_failed_save_keeps_the_old_file(tmp_path):
    ap.save(tmp_path / "a.wav", tone())
    with pytest.raises(InputError, match="NaN"):
        ap.save(tmp_path / "a.wav", tone() * np.nan)
    with pytest.raises(InputError, match=r"\.wav, \.flac"):
        ap.save(tmp_path / "a.m4a", tone())
    with pytest.raises(InputError, match="cannot write"):
        ap.save(tmp_path / "a.wav" / "b.wav", tone())
    assert_is_the_tone(ap.load(tmp_path / "a.wav"))


def test_one_kss_clip_in_three_formats_gives_the_same_features(real_data):
    reference = ap.melspectrogram(ap.load(real_data / "kss/kss/1/1_0000.wav"))
    paths = sorted((real_data / "kss_formats").glob("*.wav"))
    assert len(paths) == 3
    for path in paths:
        mel = ap.melspectrogram(ap.load(path))
        assert mel.shape == (304, 80)
        assert (mel - reference).abs().mean() < 0.5


@pytest.mark.parametrize(
    ("name", "rate", "cause"),
    [
        ("a.txt", 22050, "end its name"),
        ("a.mp3", 20000, "at 20000 Hz"),
        ("folder.wav", 22050, "it is a folder"),
        ("file/new/a.wav", 22050, "cannot write"),
    ],
)
def test_a_bad_name_is_refused_before_there_is_sound(tmp_path, name, rate, cause):
    (tmp_path / "folder.wav").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name, rate)
    check_writable(tmp_path / "new" / "a.MP3", 22050)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder.wav"]


def test_a_long_ogg_does_not_overflow_the_stack(tmp_path):
    """In a process of its own, since the fault is a crash, and on a stack as small as that of Windows."""
    code = """
import sys, threading, numpy
from helpers.audio.writing import encode_audio, write_audio

def write():
    samples = numpy.sin(numpy.arange(22050 * 30) / 9) / 2
    encode_audio(samples, 22050, "OGG")
    write_audio(sys.argv[1], samples, 22050)

threading.stack_size(2**20)
threading.Thread(target=write).start()
"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.ogg"], check=True)
    assert audio_info(tmp_path / "a.ogg").seconds == 30


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3"])
def test_a_file_is_written_piece_by_piece(tmp_path, suffix):
    with open_sound_file(path := tmp_path / f"a{suffix}", 22050) as sound:
        sound.write_silence(2)
        sound.write(torch.from_numpy(tone()))
        assert sound.frames == 3 * 22050 and not path.exists()
    assert ap.load(path)[:40000].abs().max() < 1e-3
    assert_is_the_tone(ap.load(path)[44100:])


def test_a_wav_is_refused_before_it_passes_4_gb(tmp_path):
    ap.save(path := tmp_path / "a.wav", tone())
    with pytest.raises(InputError, match="27 hours. Use .flac"), open_sound_file(path, 22050) as sound:
        sound.write(noise())
        sound.write_silence(2**31 / 22050 - 2)
    assert list(tmp_path.iterdir()) == [path]
    assert_is_the_tone(ap.load(path))


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3"])
@pytest.mark.parametrize("room", [0, 0.5, 0.999])
def test_a_disk_that_fills_is_one_line_and_keeps_the_old_file(tmp_path, suffix, room):
    resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")
    ap.save(path := tmp_path / f"a{suffix}", noise())
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match=f"^cannot write .*a{suffix}: File too large$"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(old) * room), limits[1]))
        try:
            ap.save(path, noise())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old
