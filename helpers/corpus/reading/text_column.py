"""Which column of a table holds what is said. When two could, the user is asked."""

import re
from collections.abc import Sequence

from helpers.corpus.reading.markup import are_phonemes
from helpers.corpus.reading.tables import headed, heading
from helpers.errors import InputError
from helpers.text_files import quoted, tidy

HANGUL = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")

# Headings in the form that `heading` gives them. Earlier ones are preferred.
WRITTEN = (
    "text transcript transcription sentence script originalscript originaltext textoriginal original rawtext "
    "rawtranscription korean ko utterance stt labeltext orglabeltext translabeltext words wrd "
    "문장 텍스트 대본 대사 전사 전사문 원문 스크립트 발화 한국어 내용"
)
SPOKEN = (
    "normalized normalised normalizedtext normalisedtext textnormalized normalizedtranscript normtext "
    "textnorm normalizedtranscription normalisedtranscription expanded expandedscript expandedtext spoken "
    "spelledout 정규화 정규화문장 정규화텍스트 읽기"
)
_CODE = re.compile(r"[!-~]*[\d/\\_][!-~]*")  # an id, a path or a hash

Choice = str | int | None  # a heading, or a number from 1
Values = list[list[str]]  # the first cells of each column


class ChooseColumn(InputError):
    """The file is a transcript, and only the user can say which column to read."""


def find_text(values: Values, header: Sequence[str], columns: list[int]) -> tuple[list[int], int | None]:
    """Those of `columns` that could be the text, and the column that spells out the first, if any."""
    columns = _without_phonemes(values, [each for each in columns if any(values[each])] or columns)
    named = [each for each in headed(header, f"{WRITTEN} {SPOKEN}") if each in columns]
    if spoken := [each for each in headed(header, SPOKEN) if each in columns]:
        return named[:1], spoken[0]
    if named:
        columns = [each for each in named if _is_korean(values[each]) == _is_korean(values[named[0]])]
    first, *others = _rich_in_words(values, columns)
    following = [first + 1] if not named and first + 1 < len(values) else []  # filled in a few rows, perhaps
    spelled = next((each for each in following + others if _spells_out(values[first], values[each])), None)
    rivals = [
        each
        for each in others
        if not _is_label(values[each], values[first])
        and not (_keeps_words(values[first], values[each]) or _keeps_words(values[each], values[first]))
    ]
    return [first, *rivals], spelled


def chosen_column(
    choice: str | int, values: Values, header: Sequence[str], columns: list[int], name: str
) -> int:
    """The column that the user means."""
    wanted = tidy(str(choice))
    exact = [each for each in columns if each < len(header) and tidy(header[each]) == wanted]
    found = exact or headed(header, heading(wanted)) or [each for each in columns if str(each + 1) == wanted]
    if len(found := [each for each in found if each in columns]) != 1:
        raise ask(f"{name} has no single text column {wanted!r}, but these", values, header, columns)
    return found[0]


def ask(start: str, values: Values, header: Sequence[str], columns: list[int]) -> ChooseColumn:
    def example(column: int) -> str:
        label = quoted(tidy(header[column])) if column < len(header) and header[column] else column + 1
        return f"{label} ({quoted(next(filter(None, values[column]), ''), 30)})"

    return ChooseColumn(
        f"{start}: {', '.join(map(example, columns[:12]))}; "
        "choose with --text-column, or in Python with read_corpus(..., text_column=...)"
    )


def refuse_choice(choice: Choice, name: str) -> None:
    if choice is not None:
        raise InputError(f"{name} has no columns to choose from; leave out the text column")


def hangul(text: str) -> list[str]:
    return HANGUL.findall(tidy(text))


def are_sentences(cells: list[str]) -> bool:
    return 2 * sum(bool(re.search(r"[^\W\d]\W* \W*[^\W\d]", cell)) for cell in cells) > len(cells)


def is_english(cells: list[str]) -> bool:
    sentences = sum(bool(re.search(r"[a-z][ .!?]", cell)) and not hangul(cell) for cell in cells)
    return 2 * sentences > len(cells) and not are_phonemes(cells)


def _is_korean(cells: list[str]) -> bool:
    return any(map(HANGUL.search, cells))


def _is_label(cells: list[str], texts: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(set(texts))


def _without_phonemes(values: Values, columns: list[int]) -> list[int]:
    """The others, unless they are only labels: then the phonemes are all the text there is."""
    phonemes = [each for each in columns if are_phonemes(values[each])]
    rest = [each for each in columns if each not in phonemes]

    def letters(among: list[int]) -> int:
        return max((sum(map(str.isalpha, "".join(set(values[each])))) for each in among), default=0)

    return rest if 5 * letters(rest) >= letters(phonemes) else phonemes[:1]


def _rich_in_words(values: Values, columns: list[int]) -> list[int]:
    """The columns with at least half as much to say as the richest, in Hangul if there is much of that."""
    # Repeats count once, so a speaker's name counts for little.
    texts = {
        each: "".join(cell for cell in set(values[each]) if not _CODE.fullmatch(cell)) for each in columns
    }
    letters = {each: sum(map(str.isalpha, text)) for each, text in texts.items()}
    korean = {each: len(hangul(text)) for each, text in texts.items()}
    if 10 * max(korean.values()) < max(letters.values()) or not any(korean.values()):
        rich = [each for each in columns if 2 * letters[each] >= max(letters.values())]
        return [each for each in rich if are_sentences(values[each])] or [max(rich, key=letters.__getitem__)]
    rich = [each for each in columns if 2 * korean[each] >= max(korean.values())]
    # English after the Korean is its gloss, as in KSS. Before it, either may be the translation.
    before = [each for each in columns if each < rich[0] and is_english(values[each])]
    return [each for each in before if not _is_label(values[each], values[rich[0]])] + rich


def _keeps_words(written: list[str], other: list[str]) -> bool:
    """Whether `other` has nearly all the plain words of `written`, in the rows where it has anything."""
    kept = []
    for text, again in zip(written, other, strict=True):
        if again:
            words = re.findall("[가-힣]+", text) or re.findall(r"\b[a-z]+\b", text) or text.lower().split()
            letters = "".join(again.casefold().split())
            kept += [word in letters for word in words if word.isalpha()]
    return sum(kept) >= 0.85 * len(kept) > 0


def _spells_out(written: list[str], other: list[str]) -> bool:
    """Whether `other` is the same text with fewer digits, or at least with no loss of its punctuation."""

    def faults(cells: list[str]) -> tuple[int, bool]:
        text = "".join(cell for cell, filled in zip(cells, other, strict=True) if filled)
        return sum(map(str.isdigit, text)), not re.search("[.,?!]", text)

    return _keeps_words(written, other) and faults(other) <= faults(written) and not are_phonemes(other)
