"""metadata.csv on its way through a spreadsheet."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.audio.files import read_audio
from helpers.corpus.recording.take_list import Row, read_rows, write_rows
from helpers.settings import DATA
from helpers.voice import Recordings

CLIP = read_audio(DATA / "lossless" / "0001.wav")
TEXTS = ["=1+1 입니다", "+82 입니다", "-5도, 추워요", "@집 이에요", "'=' 기호", "'네' 했다", '"가";=나']


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save_again(path, separator, encoding="utf-8-sig"):
    table = [[*row, ""] for row in cells(path)]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(table)


@pytest.fixture
def mine(tmp_path):
    mine = Recordings(tmp_path)
    for text in TEXTS:
        mine.save(text, *CLIP, english="-ish; so, so")
    return mine


def test_no_cell_is_a_formula(mine):
    table = cells(mine.path / "metadata.csv")
    assert [cell for row in table for cell in row if cell.startswith(tuple("=+-@"))] == []
    assert table[1] == ["wavs/take-0001.wav", "'=1+1 입니다", "'-ish; so, so"]
    assert list(mine.takes()) == TEXTS


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8-sig"), (";", "cp949"), ("\t", "utf-16")])
def test_recording_goes_on_after_a_spreadsheet_saved_the_file(mine, separator, encoding):
    before = cells(mine.path / "metadata.csv")
    save_again(mine.path / "metadata.csv", separator, encoding)
    assert list(mine.takes()) == TEXTS
    mine.save("다음", *CLIP)
    assert cells(mine.path / "metadata.csv")[:-1] == before


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.text("'=+-@\",; 가a", min_size=1).map(str.strip).filter(bool), st.sampled_from(",;"))
def test_any_text_comes_back(tmp_path_factory, text, separator):
    path, rows = tmp_path_factory.mktemp("list") / "metadata.csv", {text: Row("wavs/a.wav", text, text)}
    write_rows(path, rows)
    save_again(path, separator)
    assert read_rows(path) == rows
