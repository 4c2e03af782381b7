import dataclasses
import json
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import AudioPreprocessing, Hparams, preprocess
from helpers.corpus.checking import terminal
from helpers.datasets import check_corpus, read_corpus
from helpers.errors import InputError
from helpers.text.symbols import LEADS, TAILS, VOWELS


def tone(path, seconds, rate=8000, level=0.5, silence=0.0):
    samples = np.clip(level * np.sin(2 * np.pi * 220 * np.arange(int(seconds * rate)) / rate), -1, 1)
    soundfile.write(path, np.pad(samples, int(silence * rate)), rate)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Five syllables a second, with one fault of each kind."""
    root = tmp_path_factory.mktemp("faulty")
    texts = dict.fromkeys(["good", "padded", "loud", "long", "silent", "broken", "gone"], "가나다라마")
    texts |= {"emoji": "가나다라마😀😀", "mute": "...", "escape\x1b[2J": "가나\x1b[31m다"}
    (root / "metadata.csv").write_text("".join(f"{k}|{v}\n" for k, v in texts.items()), encoding="utf-8")
    tone(root / "good.wav", 1, rate=16000)
    tone(root / "padded.wav", 1, silence=1)
    tone(root / "loud.wav", 1, level=3)
    tone(root / "long.wav", 4)
    tone(root / "silent.wav", 1, level=0)
    tone(root / "emoji.wav", 1)
    tone(root / "mute.wav", 1)
    (root / "broken.wav").write_bytes(b"not a sound")
    return root


def test_the_json_form_lists_utterances_and_skipped(faulty):
    result = json.loads(json.dumps(check_corpus(faulty).to_dict(), allow_nan=False))
    first = {"id": "good", "text": "가나다라마", "audio": str(faulty / "good.wav"), "seconds": 1.0}
    assert result["utterances"][0] == first | {"speaker": ""}
    assert [one["seconds"] for one in result["utterances"]] == [1, 3, 1, 4, 1]
    skipped = {one["where"]: one["reason"] for one in result["skipped"]}
    assert len(skipped) == 5
    assert "missing" in skipped["metadata.csv:7"]
    assert skipped["metadata.csv:5 (silent)"].startswith("silent.wav is silent")
    assert "damaged" in skipped["metadata.csv:6 (broken)"]
    assert "nothing to say" in skipped["metadata.csv:9 (mute)"]


def test_the_summary_names_each_fault(faulty):
    summary = check_corpus(faulty).to_dict()["summary"]
    assert summary["hours"] == pytest.approx(10 / 3600)
    assert summary["sample_rates"] == {"8000": 4, "16000": 1}
    assert (summary["clipped"], summary["misfits"], summary["dropped"]) == (["loud"], ["long"], {"😀": 2})
    assert set(LEADS + VOWELS + TAILS) - set(summary["unseen_jamo"]) == set(
        "\u1100\u1102\u1103\u1105\u1106\u1161"
    )
    assert not summary["will_train"] and "too little" in summary["verdict"]


def test_check_and_preprocess_skip_the_same_lines(faulty, tmp_path):
    assert check_corpus(faulty).skipped == preprocess(faulty, tmp_path, progress=False).skipped


def test_replacements_are_taken_into_account(faulty):
    assert check_corpus(faulty, Hparams(replacements={"😀": "하"})).dropped == {}


def test_the_text_form_is_complete_and_safe_for_a_terminal(faulty):
    report = check_corpus(faulty)
    text = str(report)
    assert all(skip.where in text for skip in report.skipped)
    assert "5 usable, 5 skipped" in text and text.endswith(report.verdict)
    hostile = dataclasses.replace(report, name="\x1b]0;title\x07\u202e\udcff\r")
    assert all(line.isprintable() for line in str(hostile).split("\n"))


def test_a_histogram_counts_every_value():
    rows = [line.split() for line in terminal.histogram([1.0, 1.2, 2.4])]
    assert rows == [
        ["1", "to", "1.5", "2", "#" * 40],
        ["1.5", "to", "2", "0"],
        ["2", "to", "2.5", "1", "#" * 20],
    ]


def test_every_jamo_has_a_letter_to_print():
    assert terminal.jamo_names("\u1100\u11aa") == "leads ㄱ; tails ㄳ"
    assert len(terminal.jamo_names(LEADS + VOWELS + TAILS).split()) == 67 + 3


def test_a_corpus_with_no_usable_audio_gets_a_report(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "a.txt").write_text("가나다", encoding="utf-8")
    report = check_corpus(tmp_path)
    assert not report.will_train and "no utterance is usable" in str(report)
    assert report.to_dict()["utterances"] == []


def test_one_clip_in_three_formats_reads_alike(real_data, tmp_path):
    for clip in (real_data / "kss_formats").glob("*.wav"):
        shutil.copyfile(clip, tmp_path / clip.name)
        (tmp_path / f"{clip.stem}.txt").write_text("세 가지 형식으로 저장한 같은 소리", encoding="utf-8")
    report, audio = check_corpus(tmp_path), AudioPreprocessing()
    assert report.sample_rates == {22050: 1, 24000: 1, 44100: 1}
    original = audio.melspectrogram(audio.peak_normalize(audio.load(read_corpus(real_data / "kss")[0].audio)))
    for clip in report.clips:
        mel = audio.melspectrogram(audio.peak_normalize(audio.load(clip.utterance.audio)))
        assert mel.shape == original.shape
        assert (mel - original).abs().median() < 0.5


WHOLE = {
    "transcript.txt": "1/a.wav|귤 3개|귤 세 개|귤 세 개|1.0|Three.\n2/a.wav|가자|가자|가자|1.0|Go.\n",
    "metadata.csv": '목록,\n파일,문장\n1/a,"귤, 세 개"\n2/a,"""가자"""\nb,네\n',
    "alignments.json": '{"/far/1/a.wav": "귤 세 개",\n"C:\\\\2\\\\a.wav": ["가자"], "b": "\\ub124"}',
    "x.trans.txt": "1/a 귤 세 개\n2/a 가자\nb 네\n",
    "b.txt": "네, 가자\n",
}
SCRAPS = [*'|,;\t\n\r"\\/\0 {}[]:.~', "../", "//", ".wav", "\\ud800", "\ufeff", "\u2028", "text"]
EDITS = st.tuples(
    st.floats(0, 1),
    st.sampled_from([0, 0, 1, 2, 9, 999]),
    st.sampled_from([scrap.encode() for scrap in SCRAPS]) | st.binary(max_size=4),
)


@pytest.fixture(scope="module")
def three_clips(tmp_path_factory):
    root = tmp_path_factory.mktemp("damage")
    for name in ("1/a.wav", "2/a.wav", "b.wav"):
        (root / name).parent.mkdir(exist_ok=True)
        tone(root / name, 0.2)
    return root


@settings(max_examples=150)
@given(
    st.sampled_from(list(WHOLE)), st.sampled_from(["utf-8", "cp949", "utf-16"]), st.lists(EDITS, max_size=6)
)
def test_a_damaged_transcript_gives_a_report_or_a_clear_error(three_clips, name, encoding, edits):
    data = WHOLE[name].encode(encoding)
    for place, removed, inserted in edits:
        start = int(place * len(data))
        data = data[:start] + inserted + data[start + removed :]
    (three_clips / name).write_bytes(data)
    try:
        report = check_corpus(three_clips)
    except InputError as error:
        assert edits and str(error).isprintable()
    else:
        utterances = json.loads(json.dumps(report.to_dict(), allow_nan=False))["utterances"]
        assert (
            len({one["id"] for one in utterances})
            == len({one["audio"] for one in utterances})
            == len(utterances)
        )
        assert all(line.isprintable() for line in str(report).split("\n"))
    finally:
        (three_clips / name).unlink()
