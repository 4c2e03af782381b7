import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.text import TextPreprocessing, split_sentences
from helpers.text.speakable import speakable_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["비가 와요.", "우산 있어요?", "없어요!"],
        ["길이는 3.5 미터다.", "버전은 3.11.2다."],
        ["2024. 3. 1. 문을 열었다.", "벌써 봄이다."],
        ["글쎄... 잘 모르겠다.", "정말?!", "그래."],
        ["“어디 가?” 하고 물었다.", "“집에 가.”", "그는 떠났다."],
        ["1. 손을 씻는다.", "Dr. Kim이 말했다."],
    ],
)
def test_text_is_cut_only_where_a_sentence_ends(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_line_breaks_and_missing_spaces_end_sentences():
    assert split_sentences("제목\r\n\n왔다.갔다!좋다") == ["제목", "왔다.", "갔다!", "좋다"]


def test_a_long_sentence_is_cut_at_commas_then_spaces_then_anywhere():
    assert split_sentences("가나 다, 라마 바사 아자차", 10) == ["가나 다,", "라마 바사 아자차"]
    assert split_sentences("값은 1,000원 입니다", 10) == ["값은 1,000원", "입니다"]
    assert split_sentences("가나다라마", 2) == ["가나", "다라", "마"]


@pytest.mark.parametrize(
    "whole",
    [
        "2024년 3월 14일에",
        "2024. 3. 14.",
        "3/14 (금)",
        "3월 14일 금요일",
        "오후 3시 15분",
        "1조 2,000억 원을",
        "KRW 5,000",
        "3 ~ 5명",
        "영하 5 도",
        "010 1234 5678",
        "March 14, 2024",
        "$1.5 million dollars",
    ],
)
def test_a_date_or_an_amount_is_never_cut_in_two(whole):
    sentence = f"가나다 라마바사 아자 차카타 파하 가나다라 {whole} 마바사 아자차"
    for max_length in range(len(whole), len(sentence)):
        assert any(whole in piece for piece in split_sentences(sentence, max_length))


def test_an_amount_stays_whole_where_there_are_no_spaces():
    assert split_sentences("가나다라마바1,000,000원이다", 12) == ["가나다라마바", "1,000,000원이다"]


def test_a_limit_below_one_is_refused():
    with pytest.raises(InputError, match="max_length"):
        split_sentences("가", 0)


@given(st.text("가나 .,!?3”\n…a"), st.integers(1, 12))
def test_nothing_but_white_space_is_lost_and_every_piece_fits(text, max_length):
    pieces = split_sentences(text, max_length)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= max_length for piece in pieces)


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_sentence_that_grows_when_spelled_out_is_cut_between_its_numbers(language):
    reader, text = TextPreprocessing(Hparams(language=language)), "777,777,777,777 " * 18
    pieces, left_out = speakable_sentences(text, reader, 300)
    assert " ".join(pieces).split() == text.split() and not left_out
    assert max(len(reader.normalize(piece)) for piece in pieces) <= 400
