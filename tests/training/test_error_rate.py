import pytest

from helpers.errors import InputError
from helpers.text.error_rate import edit_distance
from helpers.training import character_error_rate


@pytest.mark.parametrize(
    "first, second, edits",
    [("", "가나", 2), ("가나다", "가다", 1), ("가나", "나가", 2), ("kitten", "sitting", 3)],
)
def test_edits_are_counted(first, second, edits):
    assert edit_distance(first, second) == edit_distance(second, first) == edits


def test_digits_spaces_and_punctuation_are_no_errors():
    assert character_error_rate(["세 시에 만나요.", "사과 2개"], ["3시에만나요!", "사과 두 개."]).cer == 0


def test_a_loop_costs_one_sentence_at_most_and_is_counted():
    rate = character_error_rate(["안녕", "반가워요 여러분"], ["네" * 400, "반가워요 여러분"])
    assert (rate.cer, rate.capped) == (2 / 9, 1)


def test_silence_is_all_errors_but_not_capped():
    rate = character_error_rate(["안녕"], [""])
    assert (rate.cer, rate.capped) == (1, 0)


def test_the_interval_holds_the_rate_and_narrows_with_more_sentences():
    texts, heard = ["가나다라"] * 4, ["가나다라", "가나다", "가", "가나다라"]
    few, many = character_error_rate(texts, heard), character_error_rate(texts * 25, heard * 25)
    assert (
        few.interval[0] < many.interval[0] < few.cer == many.cer == 0.25 < many.interval[1] < few.interval[1]
    )


@pytest.mark.parametrize("texts, heard", [([], []), (["가"], []), (["..."], ["가"])])
def test_what_cannot_be_scored_is_refused(texts, heard):
    with pytest.raises(InputError):
        character_error_rate(texts, heard)
