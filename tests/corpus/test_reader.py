"""read_corpus opens no clip, so empty files stand in for them."""

import csv
import io
import json
import os
import sys
import tracemalloc
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import text_files
from helpers.corpus.reading import clips
from helpers.datasets import read_corpus, read_parallel
from helpers.errors import InputError

A, B, C = "봄이 오면, 꽃이 펴요.", '누나가 "가자" 했어요.', "귤 세 개 주세요."
WRITTEN = "귤 3개 주세요."
CLEAN = f"a.wav|{A}\nb.wav|{B}\nc.wav|{C}\n"
EXPECTED = [("a", A), ("b", B), ("c", C)]
ABC = ["a.wav", "b.wav", "c.wav"]
B_CELL = '"' + B.replace('"', '""') + '"'


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def make(tmp_path):
    root = tmp_path / "내 문서" / "말 소리"

    def make(texts, audio=ABC):
        for name, content in (dict.fromkeys(audio, b"") | texts).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return make


def said(corpus):
    return [(one.id, one.text) for one in corpus]


def files(corpus):
    return [one.audio.relative_to(corpus.path).as_posix() for one in corpus]


def reasons(corpus):
    return {skip.where: skip.reason for skip in corpus.skipped}


@pytest.mark.parametrize(
    "tail", ["|1.5", "|{nfd}|1.5", "|{nfd}|1.5|Some English.", "|{nfd}|1.5|Some English.|"]
)
@pytest.mark.parametrize("place", ["kss/1/", "1/", "", "wavs/"])
def test_kss_is_read_in_each_width_and_place(make, tail, place):
    rows = [("a", A, A), ("b", B, B), ("c", WRITTEN, C)]
    text = "".join(f"1/{n}.wav|{w}|{s}{tail.format(nfd=nfd(s))}\n" for n, w, s in rows)
    corpus = read_corpus(make({"transcript.v.1.4.txt": text}, [place + name for name in ABC]))
    assert said(corpus) == [("1/a", A), ("1/b", B), ("1/c", C)]
    assert files(corpus) == [place + name for name in ABC]
    assert corpus[2].english == ("Some English." if "English" in tail else "")
    assert (corpus.layout, corpus[2].where, corpus.skipped) == ("kss", "transcript.v.1.4.txt:3", ())


def test_kss_widths_may_be_mixed(make):
    text = f"a.wav|{A}|{A}|1.5\nb.wav|{B}|{B}|{nfd(B)}|1.5\nc.wav|{WRITTEN}|{C}|{nfd(C)}|1.5|Three.\n"
    assert said(read_corpus(make({"transcript.txt": text}))) == EXPECTED


TABLES = {
    "two columns": CLEAN,
    "lj speech": f"a|{A}|{A}\nb|{B}|\nc|{WRITTEN}|{C}",
    "one line spelled out": f"a|{A}\nb|{B}\nc|{WRITTEN}|{C}",
    "spaces around": CLEAN.replace("|", " | "),
    "speaker first": CLEAN.replace("|", "|철수|"),
    "speaker number first": CLEAN.replace("|", "|0|"),
    "label last": CLEAN.replace("\n", "|기쁨\n"),
    "long label last": CLEAN.replace("\n", "|조용한 방에서 녹음한 성인 여성\n"),
    "text first": f"{A}|a.wav\n{B}|b.wav\n{C}|c.wav\n",
    "literal tab": CLEAN.replace("|", "\t"),
    "space": CLEAN.replace(".wav|", " "),
    "comma": f'a.wav,"{A}"\nb.wav,{B_CELL}\nc.wav,{C}\n',
    "typed comma": CLEAN.replace("|", ","),
    "typed comma with header": "file,text\n" + CLEAN.replace("|", ","),
    "semicolon": f"a.wav;{A}\nb.wav;{B_CELL}\nc.wav;{C}\n",
    "excel hint": f"sep=;\na.wav;{A}\nb.wav;{B_CELL}\nc.wav;{C}\n",
    "quoted tab": f'a.wav\t"{A}"\nb.wav\t{B_CELL}\nc.wav\t{C}\n',
    "all quoted": f'"a.wav","{A}"\n"b.wav",{B_CELL}\n"c.wav","{C}"\n',
    "header": "FILE_NAME|Text\n" + CLEAN,
    "repeated header": "file|text\n" + CLEAN.replace("c.wav", "file|text\nc.wav"),
    "korean header": f"번호;메모;문장;파일 이름\n1;다시 들어 보고 정하기;{A};a\n2;;{B_CELL};b\n3;;{C};c\n",
    "spoken heading": f"id\tNormalized\ttext\na\t\t{A}\nb\t\t{B}\nc\t{C}\t{WRITTEN}\n",
    "title and empty rows": f"녹음 목록;\n;\n파일명;문장\na;{A}\n\n;\nb;{B_CELL}\nc;{C}\n;\n",
    "title alone": f"녹음 목록;\na;{A}\nb;{B_CELL}\nc;{C}\n",
    "empty outer columns": f";a;{A};;\n;b;{B_CELL};;\n;c;{C};;\n",
    "line break in a cell": 'a,"' + A.replace(", ", ",\n") + f'"\nb,{B_CELL}\nc,{C}\n',
    "decomposed": nfd(CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "joined files": CLEAN.replace("b.wav", "\ufeffb.wav"),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("name", ["metadata.csv", "녹음.tsv"])
def test_any_table_reads_as_the_clean_one(make, kind, name):
    root = make({name: TABLES[kind], "README.txt": "a.wav 파일은 첫 녹음입니다."})
    for corpus in (read_corpus(root), read_corpus(str(root / name))):
        assert (said(corpus), corpus.skipped) == (EXPECTED, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16", "utf-16-be", "utf-32"])
def test_each_encoding_reads_as_utf8(make, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert said(read_corpus(make({"metadata.csv": (mark + CLEAN).encode(encoding)}))) == EXPECTED


def test_a_short_utf8_text_that_also_fits_cp949_is_utf8(make):
    assert said(read_corpus(make({"a.txt": "마셔."}, ["a.wav"]))) == [("a", "마셔.")]


def test_a_bad_byte_costs_only_its_line(make):
    corpus = read_corpus(make({"metadata.csv": CLEAN.encode().replace(b'"', b"\xff")}))
    assert said(corpus) == [("a", A), ("c", C)]
    assert "UTF-8" in reasons(corpus)["metadata.csv:2"]


@pytest.mark.parametrize("separator", "|\t")
def test_quotes_around_a_whole_sentence_are_kept(make, separator):
    text = f'a.wav|"가자!"\nb.wav|{A}\nc.wav|{C}\n'.replace("|", separator)
    assert read_corpus(make({"metadata.csv": text}))[0].text == '"가자!"'


@pytest.mark.parametrize("separator", "|\t,")
def test_an_open_quote_swallows_no_line(make, separator):
    text = f'a.wav|"가자\nb.wav|{C}\nc.wav|{C}\n'.replace("|", separator)
    assert said(read_corpus(make({"metadata.csv": text}))) == [("a", '"가자'), ("b", C), ("c", C)]


def test_names_match_across_systems(make):
    root = make(
        {"metadata.csv": f"방\\하나.wav|{A}\n./B.WAV|{B}\n{nfd('셋')}|{C}\n"},
        [nfd("방/하나.WAV"), "b.wav", "셋.flac"],
    )
    assert said(read_corpus(root)) == [("방/하나", A), ("B", B), ("셋", C)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems store every name as Unicode")
def test_a_file_name_in_cp949_is_found(make):
    name = os.fsdecode("하나.wav".encode("cp949"))
    corpus = read_corpus(make({"metadata.csv": f"하나|{A}"}, [name]))
    assert (said(corpus), files(corpus)) == ([("하나", A)], [name])


def test_a_converted_clip_is_preferred_and_hidden_copies_are_passed_over(make):
    audio = ["x/a.m4a", "x/a.wav", "x/b.m4a", "x/c.wav", "x/._c.wav", "__MACOSX/x/c.wav", ".old/c.wav"]
    corpus = read_corpus(make({"metadata.csv": CLEAN.replace(".wav", ".m4a")}, audio))
    assert files(corpus) == ["x/a.wav", "x/b.m4a", "x/c.wav"]


def test_ids_may_hold_dots_and_wavs_is_the_default_folder(make):
    audio = ["wavs/talk.0001.wav", "wavs/talk.0002.wav", "backup/talk.0001.wav"]
    assert files(read_corpus(make({"metadata.csv": f"talk.0001|{A}\ntalk.0002|{B}"}, audio))) == audio[:2]


@pytest.mark.parametrize("name", ["alignment.json", "alignments.json"])
def test_alignments_from_another_machine(make, name):
    content = {"/home/me/set/1/a.wav": A, "D:\\set\\2\\a.wav": [B], "./datasets/me/c.wav": C}
    audio = ["audio/1/a.wav", "audio/2/a.wav", "audio/c.wav"]
    corpus = read_corpus(make({name: json.dumps(content, indent=1)}, audio))
    assert (files(corpus), [one.text for one in corpus]) == (audio, [A, B, C])
    assert [one.id for one in corpus] == ["audio/1/a", "audio/2/a", "datasets/me/c"]
    assert [one.where for one in corpus] == [f"{name}:{line}" for line in (2, 3, 6)]


def test_alignments_list_their_faults_by_line(make):
    text = (
        f'{{"a.wav": "{A}",\n"a.wav": "{C}",\n"b.wav": ["{A}", "{C}"],\n"c.wav": {{"x": 1}},\n"d.wav": null}}'
    )
    corpus = read_corpus(make({"alignments.json": text}))
    assert said(corpus) == [("a", A)]
    for line, word in [(2, "repeats"), (3, "2 candidate"), (4, "no text"), (5, "no text")]:
        assert word in reasons(corpus)[f"alignments.json:{line}"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{\n"a.wav": "가",\n"b', "json:3 is not valid"), ("[1]", "one JSON object"), ("[" * 10**5, "one JSON")],
    ids=["cut", "list", "deep"],
)
def test_broken_json_is_one_clear_error(make, text, message):
    with pytest.raises(InputError, match=message):
        read_corpus(make({"alignments.json": text}))


def test_two_matching_clips_are_an_error(make):
    root = make(
        {"alignments.json": json.dumps({"/far/a.wav": A, "/far/b.wav": B})}, ["1/a.wav", "2/a.wav", "b.wav"]
    )
    with pytest.raises(InputError, match="matches 2 clips, such as 1/a.wav and 2/a.wav"):
        read_corpus(root)


def test_one_name_in_two_folders_is_two_utterances(make):
    root = make({"metadata.csv": f"1/a.wav|{A}\n2/a.wav|{B}"}, ["1/a.wav", "2/a.wav"])
    assert said(read_corpus(root)) == [("1/a", A), ("2/a", B)]


@pytest.mark.parametrize(
    ("listed", "present"),
    [("2/a 1/a", "1/a"), ("2/a 1/b", "1/a 1/b 2/c"), ("2/a 1/a 3/a", "1/a 3/a"), ("2/a 1/a 1/b", "a b")],
)
def test_a_missing_clip_is_never_replaced_by_a_namesake(make, listed, present):
    text = "".join(f"{name}.wav|{A}\n" for name in listed.split())
    corpus = read_corpus(make({"metadata.csv": text}, [f"{name}.wav" for name in present.split()]))
    assert "2/a" not in [one.id for one in corpus]
    assert "2/a.wav" in reasons(corpus)["metadata.csv:1"]


def test_ids_never_climb_or_start_at_a_root(make):
    root = make({}, ["x.wav", "y.wav", "deep/er/z.wav"])
    make({"deep/er/metadata.csv": f"../../x|{A}\n{root / 'y.wav'}|{B}\n../../../z|{C}\n"}, [])
    corpus = read_corpus(root / "deep" / "er")
    assert [one.audio for one in corpus] == [root / "x.wav", root / "y.wav", root / "deep/er/z.wav"]
    assert [one.id for one in corpus] == ["말 소리/x", "말 소리/y", "z"]


def test_a_file_list_may_lie_beside_the_clips_folder(make):
    root = make({"lists/train.txt": f"wavs/a.wav|{A}"}, ["wavs/a.wav"])
    assert read_corpus(root / "lists" / "train.txt")[0].audio == root / "wavs" / "a.wav"


@pytest.mark.parametrize(("name", "layout"), [("talk.trans.txt", "trans"), ("metadata.csv", "metadata")])
def test_each_folder_may_have_its_own_transcript(make, name, layout):
    texts = {f"x/{name}": f"01 {A}\n02 {B}\n", f"y/{name}": f"01 {C}\n"}
    corpus = read_corpus(make(texts, ["x/01.flac", "x/02.flac", "y/01.flac"]))
    assert (corpus.layout, said(corpus)) == (layout, [("x/01", A), ("02", B), ("y/01", C)])


def test_one_text_beside_each_clip(make):
    texts = {"a.txt": A.encode("cp949"), "b.TXT": B + "\r\n", "c.wav.txt": C.encode("utf-16"), "e.txt": A}
    corpus = read_corpus(make(texts | {"README.txt": "Recorded at home."}, [*ABC, "d.wav"]))
    assert (corpus.layout, said(corpus)) == ("sidecars", EXPECTED)
    assert list(reasons(corpus)) == ["d.wav", "e.txt"]


@pytest.mark.parametrize("at", [0, 1, 3])
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("d.wav 구분자가 없어요", "no separator"),
        ("gone.wav|소리가 없어요", "'gone.wav' is missing"),
        ("d.wav|", "no text"),
        ("|이름이 없어요", "names no clip"),
        ("d.wav|막대가|끼어든 줄", "3 columns, not 2"),
        ("d.wav|두 줄이e.wav|두 줄이", "3 columns, not 2"),
        ("d.wav|This line is English.", "not Korean"),
        ("d.wav|" + "가" * 1001, "limit of 1,000"),
        ("x/" * 3000 + "y.wav|너무 긴 이름", "is missing"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_listed_and_the_rest_is_used(make, line, reason, at):
    lines = CLEAN.splitlines()
    lines.insert(at, line)
    corpus = read_corpus(make({"metadata.csv": "\n".join(lines)}, [*ABC, "d.wav"]))
    assert said(corpus) == EXPECTED
    assert list(reasons(corpus)) == [f"metadata.csv:{at + 1}"]
    assert reason in corpus.skipped[0].reason


def test_the_first_of_a_repeated_id_is_kept(make):
    corpus = read_corpus(make({"metadata.csv": CLEAN + "\nb|다른 문장\n"}))
    assert said(corpus) == EXPECTED
    assert reasons(corpus) == {"metadata.csv:5": "repeats the id 'b' of metadata.csv:2"}


def test_a_kss_line_cut_off_in_its_text_is_not_used(make):
    text = f"a.wav|{A}|{A}|{A}|1.0|Spring.\nb.wav|{B}|{B}|{B}|1.0|Go.\nc.wav|{WRITTEN}|귤 세"
    assert "cut short" in reasons(read_corpus(make({"transcript.txt": text})))["transcript.txt:3"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            {"metadata.csv": "x|가나다\ny|라마바"},
            "nothing in .* is usable: metadata.csv:1: the clip 'x' is missing",
        ),
        ({"metadata.csv": ""}, "the transcript is empty"),
        ({"metadata.csv": CLEAN.encode("utf-16-le")}, "save the file as UTF-8"),
        ({"metadata.csv": b"\xff\n" + CLEAN.encode("cp949")}, "save the file as UTF-8"),
        ({"a.txt": "雨が降る。", "b.txt": "晴れた。"}, "neither Korean nor English"),
        ({"metadata.csv": "file,seconds\na,1.5\nb,2.0"}, "neither Korean nor English"),
        ({}, "3 clips but no transcript.*a.wav\\|"),
        ({"train.csv": CLEAN, "test.csv": CLEAN}, "2 transcripts .test.csv, train.csv"),
        ({"transcript.v1.txt": CLEAN, "transcript.v2.txt": CLEAN}, "2 transcripts"),
        ({"data/train.parquet": b"PAR1"}, "Parquet file: unpack it"),
        ({"script.xlsx": b"PK\x03\x04"}, "save it as CSV"),
    ],
)
def test_an_unusable_corpus_is_one_clear_error(make, texts, message):
    with pytest.raises(InputError, match=message) as caught:
        read_corpus(make(texts))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "texts",
    [
        {"metadata.csv": "a|It rains 2 days.|It rains two days.\nb|Well, it pours.|Well, it pours."},
        {"metadata.csv": "file,text\na,It rains two days.\nb,Well, it pours."},
        {"metadata.csv": "a|민수|It rains two days.\nb|민수|Well, it pours."},
        {"x.trans.txt": "a It rains two days.\nb Well, it pours."},
        {"a.txt": "It rains two days.", "b.txt": "Well, it pours."},
    ],
)
def test_english_is_read_as_english(make, texts):
    corpus = read_corpus(make(texts))
    assert (corpus.language, [one.text for one in corpus]) == (
        "en",
        ["It rains two days.", "Well, it pours."],
    )


@pytest.mark.parametrize("name", ["kss.zip", "download"])
def test_a_zip_file_says_how_to_unpack_it(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("metadata.csv", CLEAN)
    with pytest.raises(InputError, match="unpack it .python -m zipfile -e"):
        read_corpus(tmp_path / name)


def test_a_path_that_is_no_corpus_is_named(make):
    root = make({"metadata.csv": CLEAN})
    for path, message in [
        (root / "typo", "no corpus at"),
        ("", "no corpus at"),
        (root / "a.wav", "one clip"),
    ]:
        with pytest.raises(InputError, match=message):
            read_corpus(path)


@pytest.mark.parametrize(
    ("module", "limit"), [(text_files, "MAX_FILE_BYTES"), (text_files, "MAX_LINES"), (clips, "MAX_FILES")]
)
def test_past_a_limit_it_is_refused(make, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="limit"):
        read_corpus(make({"metadata.csv": CLEAN}))


@pytest.mark.parametrize(
    ("read", "name"),
    [(read_corpus, name) for name in ("metadata.csv", "alignments.json")] + [(read_parallel, "pairs.tsv")],
)
def test_one_huge_line_is_refused_before_it_is_parsed(make, read, name):
    path = make({name: CLEAN + "가|" * 15_000_000}) / name
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="60,000,000 bytes in one line; the limit is"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()
        path.unlink()


@pytest.mark.parametrize(("below", "distance"), [("kss", "one folder"), ("kss/1", "two folders")])
def test_a_folder_too_deep_points_to_the_transcript_above(make, below, distance):
    root = make({"transcript.v.1.4.txt": CLEAN}, [f"kss/1/{name}" for name in ABC])
    with pytest.raises(InputError, match=f"transcript.v.1.4.txt is {distance} up.*give .*말 소리$"):
        read_corpus(root / below)


@pytest.mark.parametrize("separator", ",;\t")
def test_the_recorders_guard_against_formulas_is_taken_off(make, separator):
    rows = [
        ["file", "text", "english"],
        ["a.wav", "'-5도, 추워요.", "'=cold"],
        ["b.wav", "''+'를 눌러요.", ""],
    ]
    rows.append(["c.wav", "'가자'고 해요.", ""])
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(rows)
    corpus = read_corpus(make({"metadata.csv": table.getvalue()}))
    assert [one.text for one in corpus] == ["-5도, 추워요.", "'+'를 눌러요.", "'가자'고 해요."]
    assert corpus[0].english == "=cold"
    assert read_corpus(make({"metadata.csv": "a|'+'를 눌러요."}))[0].text == "'+'를 눌러요."


@given(
    st.lists(
        st.text("가나다귤 ,;.'\"x3", min_size=1).map(lambda text: " ".join(f"오늘은 날씨가 {text}".split())),
        min_size=3,
    ),
    st.sampled_from(",;"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp949", "utf-16"]),
    st.booleans(),
)
def test_what_the_csv_module_writes_reads_back(tmp_path_factory, texts, separator, encoding, header):
    root = tmp_path_factory.mktemp("table")
    for name in ABC:
        (root / name).touch()
    rows = [("File", "문장")] * header + list(zip(ABC, texts, strict=False))
    with (root / "metadata.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert [one.text for one in read_corpus(root)] == texts[:3]


def test_home_is_expanded_and_a_corpus_passes_through(make, monkeypatch):
    root = make({"metadata.csv": CLEAN})
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(root.parent))
    corpus = read_corpus("~/말 소리")
    assert read_corpus(corpus) is corpus
    assert corpus[0].audio == root / "a.wav"
    assert repr(corpus) == "Corpus('말 소리', layout='metadata', utterances=3, skipped=0)"


def test_real_corpora(real_data):
    kss, pansori = read_corpus(real_data / "kss"), read_corpus(real_data / "pansori")
    lines = (real_data / "kss" / "transcript.v.1.4.txt").read_text(encoding="utf-8").splitlines()
    assert [one.text for one in kss] == [line.split("|")[2] for line in lines]
    assert [one.id for one in kss] == [f"1/1_{number:04}" for number in range(200)]
    assert [one.audio.stem for one in pansori] == [one.id for one in pansori]
    assert (len(pansori), kss.skipped, pansori.skipped) == (8, (), ())
    lines = (real_data / "ljspeech" / "metadata.csv").read_text(encoding="utf-8").splitlines()
    assert [one.text for one in read_corpus(real_data / "ljspeech")] == [line.split("|")[2] for line in lines]
    with pytest.raises(InputError, match="3 clips but no transcript"):
        read_corpus(real_data / "kss_formats")


ENGLISH = [f"The train to town number {number} was late again." for number in range(20)]


def numbered(make, texts, encoding="utf-8"):
    table = "".join(f"{number}.wav|{text}\r\n" for number, text in enumerate(texts))
    return make({"metadata.csv": table.encode(encoding)}, [f"{number}.wav" for number in range(len(texts))])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_english_transcript_reads_alike_in_each_encoding(make, encoding):
    texts = [*ENGLISH, "I don’t know.", "It’s a “café” – or was…"]
    corpus = read_corpus(numbered(make, texts, encoding))
    assert (corpus.language, [one.text for one in corpus], corpus.skipped) == ("en", texts, ())


def test_a_stray_byte_in_utf_8_lets_no_mojibake_through(make):
    root = numbered(make, [*ENGLISH, "I don’t know.", "A café."])
    with (root / "metadata.csv").open("ab") as file:
        file.write(b"x.wav|\xff")
    corpus = read_corpus(root)
    assert [one.text for one in corpus] == ENGLISH
    assert all("save the file as UTF-8" in skip.reason for skip in corpus.skipped[:2])


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
@pytest.mark.parametrize(("korean", "language"), [(5, "en"), (19, "en"), (21, "ko")])
def test_most_lines_decide_the_language_and_the_rest_are_listed(make, korean, language, encoding):
    corpus = read_corpus(numbered(make, [A] * korean + ENGLISH, encoding))
    assert (corpus.language, len(corpus), len(corpus.skipped)) == (language, max(korean, 20), min(korean, 20))
    assert all("Korean" in skip.reason for skip in corpus.skipped)


def test_a_long_line_in_another_script_does_not_hide_the_language(make):
    assert read_corpus(numbered(make, ["今天天氣很好" * 20, *ENGLISH[:3]])).language == "en"


def test_a_terminals_colour_codes_are_not_read_aloud(make):
    assert read_corpus(numbered(make, [f"\x1b[1;32m{A}\x1b[0m", B, C]))[0].text == A
