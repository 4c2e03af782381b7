"""Corpora as other toolkits and public data sets lay them out. Empty files stand in for the clips."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.datasets import read_corpus
from helpers.errors import InputError

KO = ["문을 열어요.", "세 시에 만나요.", "비가 오면, 집에 있어요.", "물 좀 주세요."]
EN = ["Open the door, please.", "We meet at three.", "It is raining again.", "May I have some water?"]
FIELDS = {
    "n": ["a1", "a2", "b1", "b2"],
    "who": ["mina", "mina", "jun", "jun"],
    "ko": KO,
    "en": EN,
    "digits": [text.replace("세 시", "3시") for text in KO],
    "en_digits": [text.replace("three", "3") for text in EN],
    "bare": [text.replace(",", "").rstrip(".") for text in KO],
    "said": ["무늘 여러요.", "세 시에 만나요.", "비가 오면, 지베 이써요.", "물 좀 주세요."],
    "other": ["창문을 닫아 줘.", "내일 아침에 보자.", "눈이 내리면 좋겠다.", "배가 고프구나."],
    "jamo": [
        "ㅁ ㅜ ㄴ ㅡ ㄹ ㅕ ㄹ ㅓ ㅛ",
        "ㅅ ㅔ ㅅ ㅣ ㅔ ㅁ ㅏ ㄴ ㄴ ㅏ ㅛ",
        "ㅂ ㅣ ㄱ ㅏ ㅗ ㅁ ㅕ ㄴ ㅈ ㅣ ㅂ ㅔ",
        "ㅁ ㅜ ㄹ ㅈ ㅗ ㅁ ㅈ ㅜ ㅅ ㅔ ㅛ",
    ],
    "ipa": [
        "ˈoʊpən ðə dˈɔːɹ, plˈiːz.",
        "wiː mˈiːt æt θɹˈiː.",
        "ɪɾ ɪz ɹˈeɪnɪŋ ɐɡˈɛn.",
        "mˈeɪ aɪ hæv sʌm wˈɔːɾɚ?",
    ],
    "arpa": [
        "OW1 P AH0 N DH AH0 D AO1 R sp P L IY1 Z",
        "W IY1 M IY1 T AE1 T TH R IY1",
        "IH1 T IH1 Z R EY1 N IH0 NG AH0 G EH1 N",
        "M EY1 AY1 HH AE1 V S AH1 M W AO1 T ER0",
    ],
    "mood": ["neutral", "Happy", "neutral", "Happy"],
}
ROWS = [dict(zip(FIELDS, values, strict=True)) for values in zip(*FIELDS.values(), strict=True)]


def lay_out(root, clips, files):
    """Each template is filled in for every row, and rows for one file are joined. ^ marks a header."""
    content = {}
    for row in ROWS:
        for name, text in ({clips: ""} | files).items():
            head, _, line = text.rpartition("^")
            for key, value in row.items():
                name, line = name.replace(f"<{key}>", value), line.replace(f"<{key}>", value)
            content.setdefault(name, [head] if head else []).append(line)
    for name, lines in content.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("\n".join(lines), encoding="utf-8")
    return root


WAVS, OWN = "wavs/<n>.wav", "<who>/<n>.wav"
# name: (clips, files, whether it names speakers)
KOREAN = {
    "vits": (WAVS, {"filelists/train.txt": "wavs/<n>.wav|0|[KO]<ko>[KO]"}, False),
    "melotts": (WAVS, {"metadata.list": "wavs/<n>.wav|<who>|KR|<ko>"}, True),
    "melotts cleaned": (WAVS, {"train.list": "wavs/<n>.wav|<who>|KR|<ko>|_ <jamo> _|0 0 0|1 3 1"}, True),
    "phonemes first": (WAVS, {"metadata.csv": "<n>|<jamo>|<ko>"}, False),
    "phonemes headed text": (WAVS, {"metadata.csv": "file|text|raw_text^<n>|<jamo>|<ko>"}, False),
    "gpt-sovits": (WAVS, {"slicer.list": "D:\\out\\wavs\\<n>.wav|<who>|ko|<ko>"}, True),
    "spelled out first": (WAVS, {"metadata.csv": "<n>|<ko>|<digits>"}, False),
    "fleurs": (WAVS, {"train.tsv": "7\t<n>.wav\t<ko>\t<bare>\t문 을 |\t16000\tFEMALE"}, False),
    "emotions": (WAVS, {"metadata.csv": "<n>|<mood>|<ko>"}, False),
    "emotions and speakers": (WAVS, {"metadata.csv": "<n>|<mood>|<who>|<ko>"}, True),
    "emotion folders": ("<mood>/<n>.wav", {"<mood>/<n>.txt": "<ko>"}, False),
    "names": (WAVS, {"metadata.csv": "file|name|text^<n>|<who>|<ko>"}, True),
    "times of whole clips": (WAVS, {"metadata.csv": "file|start|end|text^<n>|4.5|6.0|<ko>"}, False),
    "nemo": (
        WAVS,
        {"manifest.json": '{"audio_filepath": "/data/<n>.wav", "offset": 0.0, "text": "<ko>"}'},
        False,
    ),
    "nemo tts": (
        WAVS,
        {"train.jsonl": '{"audio_filepath": "<n>.wav", "text": "<digits>", "normalized_text": "<ko>"}'},
        False,
    ),
    "hugging face": (
        "train/<n>.wav",
        {"train/metadata.jsonl": '{"file_name": "<n>.wav", "transcription": "<ko>", "speaker_id": "<who>"}'},
        True,
    ),
    "a table and its json": (
        WAVS,
        {"list.csv": "<n>|<ko>", "list.jsonl": '{"audio": {"path": "<n>.wav"}, "sentence": "<ko>"}'},
        False,
    ),
    "ai hub": (
        "원천데이터/TS1/<n>.wav",
        {
            "라벨링데이터/TL1/<n>.json": '{"기본정보": {"DataCategory": "<other>"},\n'
            '"전사정보": {"OrgLabelText": "<digits>", "TransLabelText": "<ko>"}, '
            '"화자정보": {"SpeakerName": "<who>"}}'
        },
        True,
    ),
    "ai hub dialogue": (
        WAVS,
        {"wavs/<n>.json": '{"발화정보": {"stt": "(NO:)<ko>"}, "녹음자정보": {"recorderId": "<who>"}}'},
        True,
    ),
    "kspon": (WAVS, {"wavs/<n>.txt": "o/ <ko> b/", "wavs/<n>.pcm": ""}, False),
    "kspon list": (WAVS, {"train.trn": "KsponSpeech_01/<n>.pcm :: n/ <ko>", "wavs/<n>.pcm": ""}, False),
    "wav beside txt": ("<who>/wav/<n>.wav", {"<who>/txt/<n>.txt": "<ko>"}, True),
    "kaldi": (
        "audio/<n>.wav",
        {
            "data/train/wav.scp": "utt-<n> flac -c -d -s audio/<n>.wav |",
            "data/train/text": "utt-<n> <ko> [noise]",
            "data/train/utt2spk": "utt-<n> <who>",
        },
        True,
    ),
    "kaldi with no speakers": (
        WAVS,
        {"wav.scp": "<n> /a/<n>.wav", "text": "<n> <ko>", "utt2spk": "<n> <n>"},
        False,
    ),
    "common voice": (
        "clips/<n>.mp3",
        {
            "validated.tsv": "client_id\tpath\tsentence_id\tsentence^<who>\t<n>.mp3\t9f<n>\t<ko>",
            "train.tsv": "client_id\tpath\tsentence^<who>\t<n>.mp3\t<ko>",
            "clip_durations.tsv": "clip\tduration[ms]^<n>.mp3\t2000",
        },
        True,
    ),
    "whisper": (
        WAVS,
        {"wavs/<n>.txt": "[00:00.000 --> 00:02.000]  <ko>", "wavs/<n>.tsv": "0\t2\t<ko>"},
        False,
    ),
    "whisper.cpp": (WAVS, {"wavs/<n>.wav.txt": "[00:00:00.000 --> 00:00:02.000] <ko>\n[BLANK_AUDIO]"}, False),
    "whisper json": (
        WAVS,
        {"wavs/<n>.json": '{"text": " <ko>", "segments": [{"start": 0, "text": "<ko>"}]}'},
        False,
    ),
    "srt": (WAVS, {"wavs/<n>.srt": "1\r\n00:00:00,000 --> 00:00:02,000\r\n<i><ko></i>\r\n\r\n"}, False),
    "vtt": (WAVS, {"subs/<n>.vtt": "WEBVTT\n\n00:00.000 --> 00:02.000 align:start\n<ko>\n"}, False),
    "audacity": (WAVS, {"wavs/<n>.txt": "0.250000\t2.000000\t<ko>\n"}, False),
}
ENGLISH = {
    "fastspeech 2": (WAVS, {"train.txt": "<n>|<who>|{<arpa>}|<en>"}, True),
    "ipa": (WAVS, {"metadata.csv": "<n>|<en>|<ipa>"}, False),
    "lj speech": (WAVS, {"metadata.csv": "<n>|<en_digits>|<en>"}, False),
    "coqui": (WAVS, {"metadata.csv": "audio_file|text|speaker_name^wavs/<n>.wav|<en>|<who>"}, True),
    "english with a korean column": (WAVS, {"metadata.csv": "file|text|korean^<n>|<en>|<ko>"}, False),
    "vctk": ("wav48/<who>/<n>.wav", {"txt/<who>/<n>.txt": "<en>\n", "speaker-info.txt": "<who> 23 F"}, True),
    "vctk 0.92": ("w/<who>/<n>_mic1.flac", {"w/<who>/<n>_mic2.flac": "", "txt/<who>/<n>.txt": "<en>"}, True),
    "libritts": (OWN, {"<who>/<n>.normalized.txt": "<en>", "<who>/<n>.original.txt": "<en_digits>"}, True),
    "libritts tables": (
        OWN,
        {
            "<who>/19_198.trans.tsv": "<n>\t<en_digits>\t<en>",
            "<who>/19_198.book.tsv": "<n>\t<en>\t<en>\ttrue",
        },
        True,
    ),
    "festvox": (WAVS, {"etc/txt.done.data": '( <n> "<en>" )'}, False),
    "timit": (WAVS, {"wavs/<n>.TXT": "0 46797 <en>"}, False),
}


@pytest.mark.parametrize("kind", KOREAN | ENGLISH)
def test_a_common_format_is_read_exactly(tmp_path, kind):
    clips, files, has_speakers = (KOREAN | ENGLISH)[kind]
    corpus = read_corpus(lay_out(tmp_path, clips, files))
    found = sorted((one.audio.name[:2], one.text, one.speaker) for one in corpus)
    assert found == [
        (row["n"], row["ko" if kind in KOREAN else "en"], row["who"] * has_speakers) for row in ROWS
    ]
    assert (corpus.skipped, len(corpus.unused)) == ((), 4 * (kind == "vctk 0.92"))


@pytest.mark.parametrize(
    "wrap",
    [list, lambda rows: {"version": "1", "data": rows}, lambda rows: {row["wav"][:2]: row for row in rows}],
    ids=["list", "within an object", "by id"],
)
def test_json_records_are_found_wherever_they_stand(tmp_path, wrap):
    rows = [{"wav": f"{row['n']}.wav", "text": row["ko"], "speaker": len(row["who"])} for row in ROWS]
    (lay_out(tmp_path, WAVS, {}) / "data.json").write_text(json.dumps(wrap(rows), indent=1), encoding="utf-8")
    corpus = read_corpus(tmp_path)
    assert ([one.text for one in corpus], corpus.speakers) == (KO, {"4": 2, "3": 2})


def test_a_broken_json_line_costs_only_itself(tmp_path):
    lay_out(tmp_path, WAVS, {"metadata.jsonl": '{"file_name": "a^{"file_name": "<n>.wav", "text": "<ko>"}'})
    corpus = read_corpus(tmp_path)
    assert ([one.text for one in corpus], [skip.where for skip in corpus.skipped]) == (
        KO,
        ["metadata.jsonl:1"],
    )


def test_a_kaldi_folder_may_be_given_from_within_its_recipe(tmp_path):
    lay_out(tmp_path, *KOREAN["kaldi"][:2])
    for path in ("data/train", "data/train/text"):
        assert [one.text for one in read_corpus(tmp_path / path)] == KO


@pytest.mark.parametrize(
    ("clips", "files", "message"),
    [
        ("<n>.pcm", {"<n>.txt": "<ko>"}, "no header.*ffmpeg -f s16le -ar 16000"),
        (WAVS, {"train_list.txt": "<n>.wav|<ipa>|0"}, "is phonemes"),
        (WAVS, {"train.txt": "<n>.wav|<who>|KR|<jamo>"}, "is phonemes"),
        (WAVS, {"wavs/<n>.lab": "<arpa>"}, "is phonemes"),
        (WAVS, {"wavs/<n>.TextGrid": "File type"}, "is a Praat TextGrid"),
        (WAVS, {"a.txt": "<s> <ko> </s> (<n>)"}, "a line should read like 'a1.wav|the sentence'"),
        (WAVS, {"data.arrow": ""}, "Arrow file"),
        (WAVS, {"wavs/<n>.json": '{"seconds": 2}'}, "no field named text"),
        ("talk.wav", {"script.txt": "<ko>"}, "malsori cut"),
        (
            "talk.wav",
            {"list.csv": "file|start|end|text^talk.wav|1|2|<ko>"},
            "part of a recording.*malsori cut",
        ),
        (WAVS, {"a.jsonl": '{"audio": "<n>.wav", "offset": 3.5, "text": "<ko>"}'}, "malsori cut"),
        (
            "talk.wav",
            {"wav.scp": "t talk.wav", "segments": "<n> t 0 2", "text": "<n> <ko>"},
            "Kaldi's segments",
        ),
        (WAVS, {"wav.scp": "u<n> sox <n>.wav -t wav - trim 1 2 |", "text": "u<n> <ko>"}, "with a command"),
    ],
)
def test_any_other_is_refused_by_name(tmp_path, clips, files, message):
    with pytest.raises(InputError, match=message):
        read_corpus(lay_out(tmp_path, clips, files))


@pytest.mark.parametrize(
    ("name", "text", "choices", "choice"),
    [
        ("metadata.csv", "<n>|<other>|<ko>", r"2 \('창문을 닫아 줘.'\), 3 \('문을 열어요.'\)", 3),
        ("any.list", "<n>|<ko>|<said>", "2 .*, 3 ", "2"),
        ("metadata.csv", "<n>|<en>|<ko>", "2 .*, 3 ", 3),
        ("metadata.csv", "file|text|Sentence^<n>|<other>|<ko>", "'text' .*, 'Sentence' ", "sentence"),
        ("wavs/<n>.json", '{"q": {"말": "<other>"}, "a": {"말": "<ko>"}}', "'q.말' .*, 'a.말' ", "a.말"),
    ],
)
def test_when_two_columns_could_be_the_text_the_user_chooses(tmp_path, name, text, choices, choice):
    lay_out(tmp_path, WAVS, {name: text})
    with pytest.raises(InputError, match=f"could be .*: {choices}.*--text-column"):
        read_corpus(tmp_path)
    assert [one.text for one in read_corpus(tmp_path, text_column=choice)] == KO


@pytest.mark.parametrize("choice", [0, 1, 9, "words", ""])
def test_a_choice_that_fits_no_text_column_lists_those_there_are(tmp_path, choice):
    with pytest.raises(InputError, match=r"no single text column .*2 \('문을 열어요.'\)"):
        read_corpus(lay_out(tmp_path, WAVS, {"metadata.csv": "<n>|<ko>"}), choice)


@pytest.mark.parametrize("kind", ["kspon", "kspon list", "kaldi"])
def test_a_choice_is_never_ignored(tmp_path, kind):
    with pytest.raises(InputError, match="no columns to choose from"):
        read_corpus(lay_out(tmp_path, *KOREAN[kind][:2]), 2)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("o/ (3시)/(세 시)에 만나요 b/", "세 시에 만나요"),
        ("(세 시)/(3시)에 어/ 그+ 그래요* l/", "세 시에 어 그 그래요"),
        ("[KO]오늘은[KO] [EN]OK[EN]", "오늘은 OK"),
        ("<|0.00|> 좋아요 (웃음) <|2.00|>", "좋아요"),
        ("[00:01.50] (FP:음) 그래요", "음 그래요"),
        ("HELLO <COMMA> WORLD <PERIOD>", "HELLO, WORLD."),
        *[
            (text, text)
            for text in ["<b>굵게</b> [속보] 3:15에 서울(Seoul)", "일+ 일, 5 l/분", "Tea w/ milk, n/a"]
        ],
    ],
)
def test_marks_are_taken_out_and_text_is_left(tmp_path, text, said):
    assert read_corpus(lay_out(tmp_path, WAVS, {"wavs/<n>.txt": text}))[0].text == said


@pytest.mark.parametrize("mark", ["u/", "[inaudible]", "<unk>", "(())"])
def test_a_text_with_a_gap_is_skipped(tmp_path, mark):
    corpus = read_corpus(lay_out(tmp_path, WAVS, {"metadata.csv": f"a1|그게 {mark} 맞아요^<n>|<ko>"}))
    assert [one.text for one in corpus] == KO and "leaves out" in corpus.skipped[0].reason


def test_a_text_in_another_folder_never_goes_to_a_namesake(tmp_path):
    files = {"wav/jun/2.wav": "", "wav/mina/3.wav": "", "txt/jun/1.txt": KO[0], "txt/jun/2.txt": KO[1]}
    corpus = read_corpus(lay_out(tmp_path, "wav/mina/1.wav", files | {"txt/mina/3.txt": KO[2]}))
    assert [one.id for one in corpus] == ["wav/jun/2", "wav/mina/3"]
    assert corpus.unused == (tmp_path / "wav/mina/1.wav",)


def test_a_speaker_in_two_cases_is_one(tmp_path):
    text = "file|speaker|text\na1|Mina|네\na2|mina|네\nb1|JUN|네^"
    assert read_corpus(lay_out(tmp_path, WAVS, {"metadata.csv": text})).speakers == {"Mina": 2, "JUN": 1}


KEYS = st.sampled_from(["text", "file_name", "id", "speaker", "offset", "data", "", "a1"])
VALUES = st.sampled_from([None, True, 1.5, 7, "", "a1.wav", "b1", "문을 열어요.", "\ud800"])


@given(
    st.lists(st.recursive(VALUES, lambda x: st.lists(x, max_size=3) | st.dictionaries(KEYS, x)), max_size=3),
    st.sampled_from(["data.json", "metadata.jsonl", "wavs/a1.json"]),
)
def test_any_json_is_read_or_clearly_refused(tmp_path_factory, values, name):
    root = lay_out(tmp_path_factory.mktemp("json"), WAVS, {})
    (root / name).write_text("\n".join(map(json.dumps, values)), encoding="utf-8")
    try:
        assert {one.text for one in read_corpus(root)} <= {"문을 열어요.", "a1.wav", "b1"}
    except InputError as error:
        assert str(error).isprintable()
