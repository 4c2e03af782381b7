"""Bytes to text, from files and from a pipe."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import text_files
from helpers.errors import InputError
from helpers.text.filtering import pronounced_lines
from helpers.text_files import decode, decoded_lines, is_damaged

ENGLISH = ["It’s late.", "She said “no” at the café.", "Don’t wait – it costs £5…", "Plain words."]
KOREAN = ["오늘은 날씨가 좋아요.", "귤 3개 주세요.", "USB를 꽂고 기다려 주세요."]
SAVED = st.one_of(
    st.tuples(
        st.lists(st.sampled_from(lines), min_size=1), st.sampled_from([own, "utf-8", "utf-8-sig", "utf-16"])
    )
    for lines, own in ((ENGLISH, "cp1252"), (KOREAN, "cp949"))
)


class Pipe(io.BytesIO):
    """Gives its bytes a few at a time."""

    def __init__(self, data, size):
        super().__init__(data)
        self.size = size

    def read1(self, _=-1):
        return self.read(self.size)


@given(SAVED, st.sampled_from(["\n", "\r\n"]), st.integers(2, 200))
def test_a_file_and_a_pipe_give_the_text_that_was_saved(saved, newline, size):
    lines, encoding = saved
    text = newline.join(lines)
    assert decode(text.encode(encoding)) == text and not is_damaged(text)
    assert list(decoded_lines(Pipe(text.encode(encoding), size))) == lines


def test_an_accent_on_the_last_line_of_a_long_file_counts():
    text = "Plain words.\n" * 30_000 + KOREAN[0]
    assert decode(text.encode()) == text


@pytest.mark.parametrize("text", ["«¡Ándale!»", "INFORMAÇÃO", "SÃO", "기다려요······", "20°C ±½", "Ähä ää"])
def test_accents_and_signs_are_no_mojibake(text):
    assert not is_damaged(text)


def test_a_pipe_names_its_bad_line_and_refuses_an_endless_one(monkeypatch):
    with pytest.raises(InputError, match="line 2 of standard input has bytes"):
        list(decoded_lines(io.BytesIO(b"Fine.\nNo\0t fine.\n")))
    monkeypatch.setattr(text_files, "MAX_LINE_BYTES", 100)
    with pytest.raises(InputError, match="line of over 100"):
        list(decoded_lines(io.BytesIO(b"a" * 1000)))


@pytest.mark.parametrize(
    ("lines", "language"),
    [
        (["Hello", "2024"], "en"),
        (["", "2024", "", "Hello"], "en"),
        (["2024"], "ko"),
        (["3", "네", "USB"], "ko"),
    ],
)
def test_a_number_is_pronounced_in_the_language_of_the_words_around_it(lines, language):
    assert list(pronounced_lines(lines, {})) == list(pronounced_lines(lines, {"language": language}))


def test_a_line_is_pronounced_before_the_next_is_read():
    lines = iter(["Hello", "2024", "unread"])
    said = pronounced_lines(lines, {})
    assert next(said) and next(said) and next(lines) == "unread"
