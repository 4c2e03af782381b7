"""Checks for chapter 02, Text."""

from collections.abc import Callable
from typing import Any

from jamo import j2hcj

from helpers.exercises.hints import as_tensor, require
from helpers.text.korean.hangul import LEADS, TAILS, VOWELS, compose_syllables, join
from helpers.text.preprocessing import TextPreprocessing
from helpers.text.symbols import SYMBOLS


def exercise_1(from_positions: Callable[[int, int, int], Any]) -> None:
    """A block from the positions of its jamo."""
    cases = (
        ((0, 0, 0), "The blocks start at the code 0xAC00."),
        ((0, 0, 8), "The tail turns fastest: one code for each position."),
        ((0, 1, 0), "How many blocks go by before the vowel turns? Having no tail is a position too."),
        ((1, 0, 0), "The lead turns only after every vowel has had every tail."),
        ((6, 0, 8), "Each position works alone, but they must add up."),
        ((18, 20, 27), "Each position works alone, but they must add up."),
    )
    for (lead, vowel, tail), hint in cases:
        got, wanted = from_positions(lead, vowel, tail), join(LEADS[lead], VOWELS[vowel], TAILS[tail])
        require(not isinstance(got, int), f"You return {got}. That should be a character, not its code.")
        require(isinstance(got, str), f"The result should be a character, not {got!r}.")
        require(compose_syllables(got) == wanted, f"{lead, vowel, tail} is {wanted}, not {got}. {hint}")


def exercise_2(liaison: Callable[[str], Any]) -> None:
    """The commonest sound rule."""
    moves = "The tail should leave its block, and take the place of the silent lead."
    cases = (
        ("음악", "으막", "eum-ak, eu-mak", moves),
        ("책을", "채글", "chaek-eul, chae-geul", moves),
        ("한글", "한글", "han-geul", "A tail stays where it is unless the next lead is the silent one."),
        ("사이", "사이", "sa-i", "With no tail to move, the silent lead stays."),
        ("일본어", "일보너", "il-bon-eo, il-bo-neo", "Look at every junction, not only the first."),
        (
            "먹었어요",
            "머거써요",
            "meok-eoss-eo-yo, meo-geo-sseo-yo",
            "A block can gain a lead and lose its tail.",
        ),
        ("강아지", "강아지", "gang-a-ji", "What would become of the sound ng if that tail were a lead?"),
        ("좋아", "조아", "joh-a, jo-a", "The tail h is not heard before a vowel, so it must not move."),
        ("물", "물", "mul", "One block has no junction."),
    )
    for word, wanted, latin, hint in cases:
        got = liaison(word)
        require(isinstance(got, str), f"The result should be a string of blocks, not {got!r}.")
        require(compose_syllables(got) == wanted, f"{word} is said {wanted} ({latin}), not {got}. {hint}")


def exercise_3(encode: Callable[[str], Any]) -> None:
    """The bug: free-standing letters looked up among conjoining jamo."""
    for text in ("소리", "말소리", "안녕하세요? 반가워요!", "값이 싸요."):
        wanted = TextPreprocessing().text_to_sequence(text)
        got = as_tensor(encode(text)).flatten().tolist()
        require(got != wanted[:-1], "The letters are right, but nothing marks the end of the sentence.")
        require(
            len(got) >= len(wanted),
            f"{text} needs {len(wanted)} ids, and got {got}. Letters that look alike need not be the same "
            "character: compare `unicodedata.name` of one of yours and of one in the table.",
        )
        require(
            got == wanted or _letters(got) != _letters(wanted),
            f"In {text}, a tail was given the id of the lead that looks like it. The table keeps them apart.",
        )
        require(got == wanted, f"{text} should be {wanted}, not {got}.")


def _letters(ids: list[int]) -> list[str]:
    return [j2hcj(SYMBOLS[int(each)]) for each in ids if each in range(len(SYMBOLS))]
