import textwrap
import unicodedata

import av
import numpy as np
import pytest
import soundfile
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from helpers import read_corpus, show
from helpers.audio import read_audio
from helpers.corpus.checking.check import check_corpus
from helpers.corpus.cutting import cut
from helpers.corpus.recognizer import Recognizer, Unreachable, find_model, speech_windows
from helpers.errors import InputError
from helpers.voice import cut_recording

from .readings import ENGLISH, KOREAN, TALK, holds, run, subtitles, texts


@pytest.mark.parametrize("swallows_repeats", [False, True])
def test_slips_are_left_out_and_listed_with_their_times(toy, swallows_repeats):
    toy.swallows_repeats = swallows_repeats
    a, b, skipped, c, d = ENGLISH[:5]
    cuts = run(toy, [TALK, a, b, b, "COUGH", c, d], "\n".join(ENGLISH[:5]))
    assert texts(cuts) == [a, b, c, d]
    assert all(holds(clip, toy.times[at]) for clip, at in zip(cuts.clips, [1, 3, 5, 6], strict=True))
    assert [(each.reason, each.text) for each in cuts.left_out] == [
        ("not in the script", TALK),
        ("said again later", b),
        ("not heard", skipped),
        ("a sound with no text", ""),
    ]
    assert holds(cuts.left_out[3], toy.times[4]) and cuts.left_out[2].start == pytest.approx(toy.times[3][1])
    assert f"0:00:00.4 to 0:00:02.2  not in the script: {TALK}" in (cuts.path / "cuts.log").read_text("utf-8")


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    slips=st.lists(
        st.sampled_from(["", "", "skip", "twice", "cough", "talk", "stumble"]), min_size=8, max_size=8
    ),
    seed=st.integers(0, 99),
)
def test_no_slip_moves_another_text(toy, slips, seed):
    said = ENGLISH[:1]
    for slip, text in zip(slips, ENGLISH[1:], strict=True):
        before = {
            "twice": [text],
            "cough": ["COUGH"],
            "talk": [TALK],
            "stumble": [" ".join(text.split()[:3])],
        }
        said += before.get(slip, []) + [text] * (slip != "skip")
    cuts = run(toy, said, " ".join(ENGLISH), np.random.default_rng(seed).uniform(0.15, 1.2, len(said)))
    last_takes = dict(zip(said, toy.times, strict=True))
    assert texts(cuts) == [text for text in ENGLISH if text in said]
    assert all(holds(clip, last_takes[clip.text]) for clip in cuts.clips)


@pytest.mark.parametrize(
    "script",
    [
        "\r\n\r\n".join(ENGLISH),
        " ".join(ENGLISH[:4]) + "\n\n" + " ".join(ENGLISH[4:]),
        textwrap.fill(" ".join(ENGLISH), 50),
        "\n".join(f"{number}. {text}" for number, text in enumerate(ENGLISH, 1)),
        "\n".join(f"- {text}" for text in ENGLISH) + "\n***",
    ],
    ids=["lines", "paragraphs", "wrapped", "numbered", "bullets"],
)
def test_any_layout_of_the_script_gives_its_sentences(toy, script):
    assert texts(run(toy, ENGLISH, script)) == ENGLISH


@pytest.mark.parametrize("form, encoding", [("NFC", "cp949"), ("NFC", "utf-16"), ("NFD", "utf-8-sig")])
def test_a_korean_script_however_it_was_saved(toy, form, encoding):
    cuts = run(toy, KOREAN, toy.write(unicodedata.normalize(form, " ".join(KOREAN)), encoding=encoding))
    assert (texts(cuts), cuts.language) == (KOREAN, "ko")


def test_a_script_from_windows(toy):
    script = ["“It’s late,” said the café’s cook.", *ENGLISH[:2]]
    assert texts(run(toy, script, toy.write("\r\n".join(script), encoding="cp1252"))) == script


def test_the_names_in_a_plays_script_are_left_out(toy):
    cuts = run(toy, ENGLISH, "\n".join(f"{['Al', 'Bo'][at % 2]}: {text}" for at, text in enumerate(ENGLISH)))
    assert (texts(cuts), cuts.speakers) == (ENGLISH, ("Al", "Bo"))


def test_the_verdict_is_that_of_check(toy):
    cuts = run(toy, ENGLISH, "\n".join(ENGLISH))
    report = check_corpus(cuts.path)
    assert report.cautions and report.verdict in str(cuts)


def test_no_window_is_a_sliver(toy):
    lengths, locate = [], toy.locate_words
    toy.locate_words = lambda samples: lengths.append(len(samples) / 16_000) or locate(samples)
    said = [*ENGLISH, ENGLISH[0], "Oh."]
    assert texts(run(toy, said, "\n".join(said), [0.92] * 9 + [1.2, 0.5])) == said
    assert len(lengths) == 2 and min(lengths) > 5


def test_a_long_pause_inside_a_sentence_is_no_cut_and_none_between_two_joins_them(toy):
    cuts = run(
        toy, ["Seven ducks swam", "past the mill.", *ENGLISH[1:4]], "\n".join(ENGLISH[:4]), [1, 0.2, 0, 1, 1]
    )
    assert texts(cuts) == [ENGLISH[0], " ".join(ENGLISH[1:3]), ENGLISH[3]]


def test_digits_match_their_words_and_any_text_is_stored_as_text(toy):
    script = ["We paid $3 for 2 jars, | not more.", '=Rain; "fell" all night long.']
    said = ["We paid three dollars for two jars, not more.", ENGLISH[3]]
    assert texts(run(toy, said, "\n".join(script))) == script


def test_a_sentence_that_lost_words_or_holds_a_cough_makes_no_clip(toy):
    long = "Seven ducks swam past the mill while my aunt kept bees near her shed all night long."
    said = [long.replace(" my aunt kept bees", ""), ENGLISH[4], "We sold our", "COUGH", "old boat last June."]
    cuts = run(toy, [*said, ENGLISH[6]], "\n".join([long, *ENGLISH[4:7]]))
    assert texts(cuts) == [ENGLISH[4], ENGLISH[6]]
    assert [each.reason[:12] for each in cuts.left_out] == ["heard as 'Se", "a sound that"]


def test_a_part_of_a_long_script_and_a_return_to_an_earlier_line_are_found(toy):
    book = [f"Line {number} of the preface goes here." for number in range(300)]
    cuts = run(toy, [*ENGLISH[1:5], ENGLISH[0]], "\n".join([*book, *ENGLISH]))
    assert texts(cuts) == [*ENGLISH[1:5], ENGLISH[0]]
    assert "and 274 more, in cuts.log" in str(cuts)


def test_a_line_that_the_script_repeats_is_kept_each_time(toy):
    assert texts(run(toy, ENGLISH[:2] * 3, "\n".join(ENGLISH[:2] * 3))) == ENGLISH[:2] * 3


def test_with_no_script_the_texts_are_whispers_and_the_report_says_so(toy):
    cuts = run(toy, [KOREAN[0], "COUGH", *KOREAN[1:]], None, 0.3)
    assert (texts(cuts), cuts.language) == (KOREAN, "ko")
    assert "need reading over" in str(cuts)


def test_speech_in_a_third_language_or_none_is_refused(toy):
    with pytest.raises(InputError, match="heard no sentence"):
        run(toy, ["COUGH"], None, language="en")
    toy.detect_language = lambda samples: "fr"
    with pytest.raises(InputError, match="takes the speech for 'fr'"):
        run(toy, ENGLISH, None)


def test_another_recordings_script_is_an_error_and_writes_nothing(toy):
    with pytest.raises(InputError, match="belong to another recording"):
        run(toy, ENGLISH[:4], "\n".join(ENGLISH[4:]))
    assert not list(toy.folder.glob("corpus*"))


def test_it_does_not_listen_to_the_end_before_refusing_a_script(toy, monkeypatch):
    monkeypatch.setattr(cut, "PATIENCE", 1)
    calls, locate = [], toy.locate_words
    toy.locate_words = lambda samples: calls.append(1) or locate(samples)
    with pytest.raises(InputError, match="belong to another recording"):
        run(toy, ENGLISH[:4] * 9, "\n".join(ENGLISH[4:] * 9))
    assert len(calls) == 1


@pytest.mark.parametrize("name, codec", [("a.m4a", "aac"), ("a.mp3", "mp3"), ("video.mp4", "aac")])
def test_a_phones_file_and_one_longer_than_a_clip_may_be(toy, name, codec):
    is_long = codec == "mp3"  # which is the quickest to encode
    toy.read(ENGLISH[:3], [125 if is_long else 1, 1, 1])
    with av.open(str(toy.folder / name), "w") as file:
        sound = file.add_stream(codec, rate=16_000, layout="mono")
        if name == "video.mp4":
            video = file.add_stream("mpeg4", rate=1, width=16, height=16)
            file.mux([*video.encode(av.VideoFrame(16, 16, "yuv420p")), *video.encode()])
        frame = av.AudioFrame.from_ndarray(toy.samples[None].astype("float32"), "fltp", "mono")
        frame.rate, frame.pts = 16_000, 0
        file.mux([*sound.encode(frame), *sound.encode()])
    cues = [(*times, text) for times, text in zip(toy.times, ENGLISH, strict=False)]
    cuts = cut_recording(toy.folder / name, toy.write(subtitles(cues)), out=toy.folder / "corpus")
    assert texts(cuts) == ENGLISH[:3]
    if is_long:
        with pytest.raises(InputError, match="the limit is 120 seconds.*malsori cut"):
            read_audio(toy.folder / name)


def test_the_clips_are_the_recordings_own_samples_and_it_is_unchanged(toy):
    recording = toy.read(ENGLISH)
    before = recording.read_bytes()
    cuts = cut_recording(recording, toy.write("\n".join(ENGLISH)), out=toy.folder / "corpus")
    whole, rate = read_audio(recording)
    for clip, stored in zip(cuts.clips, read_corpus(cuts.path), strict=True):
        expected = whole[round(clip.start * rate) : round(clip.end * rate)]
        np.testing.assert_allclose(read_audio(stored.audio)[0], expected, atol=2**-15)
    assert recording.read_bytes() == before


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.txt", b" \n...\n", "holds no text"),
        ("a.txt", "Это совсем другой язык.".encode(), "neither Korean nor English"),
        ("a.docx", b"PK\x03\x04", "convert it with pandoc"),
        ("a.srt", b"Only words.", "has no subtitles"),
        ("a.txt", b"word word\n" * 120_000, "the limit is 1,000,000"),
    ],
    ids=range(5),
)
def test_a_bad_script_is_refused_before_the_recording_is_read(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        cut_recording(tmp_path / "missing.wav", tmp_path / name, out=tmp_path / "corpus")


@pytest.mark.parametrize("samples", [10, 40_000])
def test_a_silent_recording_is_refused(tmp_path, samples):
    soundfile.write(tmp_path / "a.wav", np.zeros(samples), 16_000)
    with pytest.raises(InputError, match="is silent"):
        cut_recording(tmp_path / "a.wav", out=tmp_path / "corpus")


def test_more_than_three_hours_is_refused_from_the_header(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(4000 * 10_801, "int16"), 4000, "PCM_U8")
    with pytest.raises(InputError, match="the limit is 10,800 seconds"):
        cut_recording(tmp_path / "a.wav", out=tmp_path / "corpus")


def test_the_plot_numbers_the_clips_in_view_and_marks_the_rest(toy):
    cuts, ax = run(toy, [TALK, *ENGLISH[1:]], "\n".join(ENGLISH)), Figure().subplots()
    show.cuts(cuts, seconds=7.5, ax=ax)
    assert [text.get_text() for text in ax.texts] == ["1", "2"]
    assert {text.get_text() for text in ax.get_legend().texts} == {"clip", "left out", "text not heard"}
    with pytest.raises(InputError, match="nothing from 99 s"):
        show.cuts(cuts, start=99)


@pytest.fixture
def whisper():
    try:
        return find_model("openai/whisper-tiny")
    except Unreachable as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("seconds", [0.05, 29.9, 30.01, 31, 60.2])
def test_whisper_is_given_all_the_speech_of_a_clip_and_no_sliver(seconds):
    times = np.arange(round(seconds * 16_000)) / 16_000
    samples = np.sin(2000 * times) * (times % 2 < 1.5)
    windows = speech_windows(samples)
    assert sum(map(len, windows)) == (len(samples) if seconds > 1 else 0)
    assert all(10 <= len(each) / 16_000 <= 30 for each in windows) and not any(
        each[-1] for each in windows[:-1]
    )


def test_whisper_adds_no_word_for_what_is_left_after_its_window(real_data, whisper):
    clip, rate = read_audio(read_corpus(real_data / "ljspeech")[1].audio)
    padded = np.pad(clip, (0, round(30.1 * rate) - len(clip)))
    (heard,) = Recognizer(whisper, language="en").transcribe([torch.from_numpy(padded)], rate)
    assert heard.lower().strip(".") == "in being comparatively modern"


def test_whisper_follows_a_real_reader_through_a_repeat_and_a_skip(real_data, whisper, tmp_path):
    lines = read_corpus(real_data / "ljspeech")
    sounds = [np.pad(read_audio(lines[at].audio)[0], (0, 8000)) for at in (1, 3, 3, 7)]
    soundfile.write(tmp_path / "a.wav", np.concatenate(sounds), 22_050)
    (tmp_path / "a.txt").write_text("\n".join(lines[at].text for at in (1, 3, 5, 7)), encoding="utf-8")
    cuts = cut_recording(tmp_path / "a.wav", tmp_path / "a.txt", out=tmp_path / "corpus", asr=whisper)
    assert texts(cuts) == [lines[at].text for at in (1, 3, 7)]
    assert [each.reason for each in cuts.left_out] == ["said again later", "not heard"]
    assert cuts.clips[1].start == pytest.approx(sum(map(len, sounds[:2])) / 22_050, abs=0.2)
