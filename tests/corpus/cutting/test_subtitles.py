"""Cutting by the times of subtitles and labels."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.corpus.cutting import cut
from helpers.corpus.cutting.script import read_script
from helpers.errors import InputError

from .readings import ENGLISH, TALK, cues_of, holds, run, subtitles, texts


@pytest.mark.parametrize("vtt, delay", [(False, 0), (True, 0), (False, 0.7)])
def test_subtitle_times_move_to_the_pauses_without_whisper(toy, monkeypatch, vtt, delay):
    monkeypatch.delattr(cut, "Recognizer")
    random, said = np.random.default_rng(0), [TALK, *ENGLISH]
    pauses = random.uniform(0.15, 1.2, len(said))
    cues = [
        (*(np.add(times, delay) + random.uniform(-0.25, 0.25, 2)), f"<i>{text.replace(' ', chr(10), 1)}</i>")
        for *times, text in cues_of(toy, said, pauses)
    ]
    cues[0] = (*cues[0][:2], "[music]")
    script = toy.write(subtitles(cues, vtt).replace("\n", "\r\n"), "cues.txt", "utf-16")
    cuts = run(toy, said, script, pauses)
    assert texts(cuts) == ENGLISH
    assert all(map(holds, cuts.clips, toy.times[1:])) and holds(cuts.left_out[0], toy.times[0])


def test_scrolling_captions_that_break_in_mid_speech_are_joined(toy):
    (start, end, _), last = cues_of(toy, ENGLISH[:2])
    cues = [
        (start, start + 0.9, " \nSeven<00:00:00.800><c> ducks</c> swam"),
        (start + 0.9, start + 0.91, "Seven ducks swam\n "),
        (start + 0.91, end, "Seven ducks swam\npast the&nbsp;mill."),
        last,
    ]
    assert texts(run(toy, ENGLISH[:2], subtitles(cues, vtt=True))) == ENGLISH[:2]


def test_a_cue_with_far_too_little_text_is_left_out(toy):
    cues = cues_of(toy, ENGLISH)
    cues[3] = (*cues[3][:2], "Oh.")
    assert texts(run(toy, ENGLISH, subtitles(cues))) == ENGLISH[:3] + ENGLISH[4:]


def test_subtitles_with_other_times_are_refused_but_their_words_can_be_followed(toy):
    script = subtitles(cues_of(toy, ENGLISH, 0.2))
    with pytest.raises(InputError, match="belong to another recording.*--asr"):
        run(toy, [TALK, *ENGLISH], script, 0.9)
    assert texts(run(toy, [TALK, *ENGLISH], script, 0.9, asr="any")) == ENGLISH


@pytest.mark.parametrize("vtt", [False, True])
def test_a_mistyped_time_is_named_and_never_becomes_text(toy, vtt):
    first, rest = subtitles(cues_of(toy, ENGLISH), vtt).split("\n4\n")
    with pytest.raises(InputError, match="cannot be read after the cue at 0:00:05.8"):
        run(toy, ENGLISH, f"{first}\n4\nx{rest}")


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(at=st.integers(0, 250), junk=st.text("0:,.->\n <[", max_size=4), vtt=st.booleans())
def test_damaged_subtitles_give_clips_or_a_message(toy, at, junk, vtt):
    script = subtitles(cues_of(toy, ENGLISH[:4]), vtt)
    with suppress(InputError):
        cuts = run(toy, ENGLISH[:4], script[:at] + junk + script[at + 2 :])
        assert not [text for text in texts(cuts) if "00:" in text]


def read(tmp_path, captions, encoding="utf-8"):
    cues = [(2 * at, 2 * at + 1, text) for at, text in enumerate(captions)]
    (tmp_path / "a.vtt").write_bytes(subtitles(cues, vtt=True).encode(encoding))
    return read_script(tmp_path / "a.vtt", None)


@pytest.mark.parametrize(
    "form",
    [
        "Dana Whitlock: {}",
        "NARRATOR: {}",
        "NARRATOR:\n{}",
        "&gt;&gt; {}",
        "&gt;&gt; Dana: {}",
        "- Speaker 1: {}",
        "dana's phone (she/her): {}",
        "[SPEAKER_00]: {}",
        "<v Dana>{}</v>",
        "김철수: {}",
        "<i>(sighs)</i>\n{}",
        "<i>(door slams)</i> {} (laughs)",
        "{}\n♪ la la ♪",
        '{{\\an8}}<font color="red">{}</font>',
    ],
)
def test_names_sounds_and_tags_are_left_out(form, tmp_path):
    assert read(tmp_path, map(form.format, ENGLISH)).sentences == ENGLISH


@pytest.mark.parametrize(
    ("caption", "spoken"),
    [
        ("Warning: it is hot.", None),
        ("Chapter One: The Mill", None),
        ("He said: go (if you like) at 10:30.", None),
        ("We saw <1987> and <I Robot>.", None),
        ("MAN: Who is it?", "Who is it?"),
        ("“It’s the café.”", None),
    ],
)
def test_one_cue_among_plain_ones(caption, spoken, tmp_path):
    assert read(tmp_path, [caption, *ENGLISH], "cp1252").sentences == [spoken or caption, *ENGLISH]


@pytest.mark.parametrize(
    "ruby", ["<ruby>學校<rt>학교</rt></ruby>", "<ruby>學<rp>(</rp><rt>학</rt><rp>)</rp>校<rt>교</ruby>"]
)
def test_of_ruby_only_the_reading_stays(ruby, tmp_path):
    assert read(tmp_path, [f"{ruby}에서 <1987>을 봤다."]).sentences == ["학교에서 <1987>을 봤다."]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"<>[]():*♪&- ", "\n ", "<i>", "<rt>", "<v ", "Al: ", "word"])).map("".join))
def test_no_caption_harms_its_neighbours(tmp_path, caption):
    assert read(tmp_path, [*ENGLISH[:2], f"x{caption}x", *ENGLISH[2:]]).sentences[-7:] == ENGLISH[2:]


def test_several_speakers_are_reported_and_share_no_clip(toy):
    cues = cues_of(toy, ENGLISH)
    names = ["Al: ", "", "", "Bo\x1b: ", "Al: ", "Bo\x1b: ", "Al: ", "Bo\x1b: ", "Al: "]
    cues = [(start, end, name + text) for name, (start, end, text) in zip(names, cues, strict=True)]
    cues[8] = (*cues[8][:2], "Al: Snow hid each\nBo\x1b: path from view.")
    cuts = run(toy, ENGLISH, subtitles(cues))
    assert texts(cuts) == ENGLISH[:8] and cuts.left_out[0].reason == "several speakers share it"
    assert "names 2 speakers: Al, Bo" in str(cuts) and "\x1b" not in str(cuts)
    turns = subtitles([(*each[:2], f">> {text}") for each, text in zip(cues, ENGLISH, strict=True)])
    assert "several speakers" in str(run(toy, ENGLISH, turns))


def test_cues_that_last_through_the_next_are_cut_as_the_clean_ones(toy):
    cues = cues_of(toy, ENGLISH)
    ends = [*(start for start, *_ in cues[2:]), cues[-1][1], cues[-1][1] + 3]
    lasting = [(start, end, text) for (start, _, text), end in zip(cues, ends, strict=True)]
    assert run(toy, ENGLISH, subtitles(lasting)).clips == run(toy, ENGLISH, subtitles(cues)).clips


def test_music_under_a_repeated_line_gets_no_text_and_a_note_may_hold_a_time(toy):
    said = [ENGLISH[0], TALK, ENGLISH[1]]
    rows = [ENGLISH[0], f"{ENGLISH[0]}\n[Music]", f"[Music]\n{ENGLISH[1]}"]
    script = subtitles([(*cue[:2], row) for cue, row in zip(cues_of(toy, said), rows, strict=True)], vtt=True)
    cuts = run(toy, said, script.replace("a test", "a test\nat 00:01.000 --> 00:02.000, or 0:01:02,500"))
    assert texts(cuts) == ENGLISH[:2] and holds(cuts.left_out[0], toy.times[1])


@pytest.mark.parametrize("kind", ["tight", "touching", "points", "commas"])
def test_audacitys_labels(toy, monkeypatch, kind):
    monkeypatch.delattr(cut, "Recognizer")
    pauses = np.random.default_rng(0).uniform(0.3, 2.5, len(ENGLISH))
    toy.read(ENGLISH, pauses)
    middles = [0.2, *(end + pause / 2 for (_, end), pause in zip(toy.times, pauses, strict=True))]
    times = {
        "touching": zip(middles, middles[1:], strict=False),
        "points": zip(middles, middles, strict=True),
    }
    rows = [f"{start:.6f}\t{end:.6f}\t" for start, end in times.get(kind, toy.times)]
    rows = [row.replace(".", ",") for row in rows] if kind == "commas" else rows
    script = "".join(f"{row}{text}\n\\\t100.0\t900.0\n" for row, text in zip(rows, ENGLISH, strict=False))
    cuts = run(toy, ENGLISH, script, pauses)
    assert texts(cuts) == ENGLISH and all(map(holds, cuts.clips, toy.times))
    with pytest.raises(InputError, match="line 3: expected a label"):
        run(toy, ENGLISH, script.replace(rows[1], "1:05\t"))


@pytest.mark.parametrize(
    "row",
    [
        '1.5,2.5,"Yes, I do."',
        "1,5;2,5;Yes, I do.",
        '"1.5E+00"\t"2.5"\t"Yes, I do."',
        "1.5\t2.5\t\x1b[1mYes, I do.",
    ],
)
def test_labels_that_another_program_saved_again(row, tmp_path):
    (tmp_path / "a.txt").write_text(row)
    assert [cue[:3] for cue in read_script(tmp_path / "a.txt", None).cues] == [(1.5, 2.5, "Yes, I do.")]
