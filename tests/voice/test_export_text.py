"""What an exported graph makes of text that a client passes on as it is written."""

import string
import unicodedata

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.text import normalize
from helpers.text.korean.language import Korean
from helpers.text.korean.numerals import sino
from helpers.voice.export.normalizer import KoreanNormalizer
from helpers.voice.export.sentences import Sentences

NORMALIZER, SENTENCES = KoreanNormalizer(), Sentences(Korean())
SEEDED = settings(derandomize=True, max_examples=100, deadline=None)


def code_points(text, form="NFD"):
    return torch.tensor(list(map(ord, unicodedata.normalize(form, text))), dtype=torch.long)


def read(text, form="NFD"):
    said = unicodedata.normalize("NFC", "".join(map(chr, NORMALIZER(code_points(text, form)).tolist())))
    return " ".join(said.replace("-", " ").split())


@pytest.mark.parametrize("form", ["NFD", "NFC"])
@pytest.mark.parametrize(
    "text",
    [
        *[
            "지금 온도는 23도입니다",
            "TV가 켜졌어요",
            "0",
            "10",
            "100",
            "1,000원",
            "10000",
            "2024년",
            "1,234,567원",
        ],
        *["0.05", "36.5도", "45%", "-3", "-5도", "-3.5°C", "5 kWh", "3~5km", "010-1234-5678", "007"],
        *[
            "3시 15분",
            "09시",
            "13시",
            "2시간",
            "3개월",
            "3 개를",
            "20살",
            "3달러",
            "6월 10일",
            "10월",
            "1번째",
            "3만 원",
        ],
    ],
)
def test_it_is_read_as_say_reads_it(text, form):
    assert read(text, form) == normalize(text)


@SEEDED
@given(st.lists(st.sampled_from("00001123456789"), min_size=1, max_size=16), st.sampled_from(["d", ",d"]))
def test_any_whole_number_is_read(digits, style):
    number = int("".join(digits))
    assert read(f"{number:{style}}원") == f"{sino(number)} 원"


@SEEDED
@given(st.text(string.digits + string.ascii_letters + "시개월 .,-:%~°", max_size=25))
def test_no_digit_or_letter_is_left_unread(text):
    said = read(text)
    assert not set(said) & set(string.digits + string.ascii_letters)
    assert all(read(text + f" {each}") != said for each in "07q")


@pytest.mark.parametrize(
    ("text", "count"),
    [("", 1), ("...", 1), ("...네?!", 1), ("네. 23.5도예요.1개, 맞죠? ", 3), ("U.S.A 제품", 1)],
)
def test_sentences_end_at_their_marks(text, count):
    ids = code_points(text)
    assert SENTENCES(ids[None], torch.tensor([len(ids)]))[2] == count
