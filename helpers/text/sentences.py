"""Cutting long text into pieces that a voice can say one at a time."""

import re
from collections.abc import Iterator

from helpers.errors import InputError
from helpers.text.english.abbreviations import CITATION, is_sentence_end
from helpers.text.korean.hangul import compose_syllables
from helpers.text.korean.normalization import check_text

CLOSERS = "\"'”’)]」』》"
END = re.compile(
    rf"""(?<![.!?。！？]) (?:
        [.!?]++ [{re.escape(CLOSERS)}]*+ (?: (?=\s) | (?P<citation>(?-x:{CITATION})) (?=\s) )
      | [。！？]++ [{re.escape(CLOSERS)}]*+
      | (?<=[가-힣]) (?: [!?]++ | \. ) (?=[가-힣])   # someone left the space out
    )""",
    re.VERBOSE,
)
# The full stop of an ellipsis, a date (2024. 3. 1.), a list number, an initial or a title ends nothing.
NOT_AN_END = re.compile(r"(?:\.\.|(?<![\d.])\d{1,4}\.|\d\.\d\d?\.|\b(?:[A-Za-z]|Mrs?|Ms|Dr|No|vs)\.)$")
QUOTING = re.compile(r"\s*(?:이?라고|이?라며|하고|하며|하는|라는|고)\s")
BREAKS = (re.compile(r"[,;:，、](?=\s)|(?<=\D)[,，、]"), re.compile(r"\s"), re.compile("."))
# A date or an amount, from the word that leads it to its counter: 오후 3시 15분, KRW 5,000, March 3, 2024.
MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
LEAD = rf"오[전후]|영[하상]|[시초]속|[섭화]씨|혈압|평점|\b[A-Z]{{3}}|\b(?:{MONTHS})[a-z]{{0,6}}\.?"
FIGURE = r"[-+]?[$₩€£¥]? ?\d++(?:[.,:/]\d++)*+"
WHOLE = re.compile(
    rf"(?:(?:{LEAD}) ?|(?! )){FIGURE}(?:(?:[^\s\d,]{{0,4}} ?(?:[~/-] ?)?|,(?= \d{{4}}\b)){FIGURE})*+"
    r"(?:[십백천만억조여]*+(?: (?:[mb]|tr)illion)? (?=\w))?[^\s\d,]{0,12}(?: \(.\)| .요일| [ap]\.?m\b\.?)?"
)


def split_sentences(text: str, max_length: int = 200) -> list[str]:
    """The sentences of `text`, each of at most `max_length` characters.

    A line break always ends a sentence. One that is too long is cut at commas, failing that at spaces,
    but not inside a date or an amount. Only the white space between the pieces is lost.
    """
    check_text(text)
    if max_length < 1:
        raise InputError(f"max_length must be at least 1, not {max_length}")
    pieces = (
        piece.strip()
        for line in compose_syllables(text).splitlines()
        for sentence in _sentences(line)
        for piece in _shorten(sentence.strip(), max_length)
    )
    return [piece for piece in pieces if piece]


def _sentences(line: str) -> Iterator[str]:
    is_english = re.search("[A-Za-z]", line) and not re.search("[가-힣]", line)
    is_end = is_sentence_end if is_english else _is_korean_end
    start = 0
    for mark in END.finditer(line):
        if mark["citation"]:  # "in May.[4] It": the footnote stays with its sentence
            ends = is_english and not line[mark.end() : mark.end() + 20].lstrip()[:1].islower()
        else:
            ends = is_end(line, start, mark.end())
        if ends:
            yield line[start : mark.end()]
            start = mark.end()
    yield line[start:]


def _is_korean_end(line: str, start: int, end: int) -> bool:
    quoted = line[end - 1] in CLOSERS and QUOTING.match(line, end)
    return not quoted and not NOT_AN_END.search(line, max(start, end - 8), end)


def _shorten(sentence: str, max_length: int) -> Iterator[str]:
    inside = {at for whole in WHOLE.finditer(sentence) for at in range(whole.start() + 1, whole.end())}
    start = 0
    while len(sentence) - start > max_length:
        limit = start + max_length
        # A space that follows the limit is as good a place as one before it.
        stop = limit + sentence[limit].isspace()
        choices = [[cut.end() for cut in each.finditer(sentence, start + 1, limit + 1)] for each in BREAKS]
        choices = [[cut for cut in cuts if cut <= stop] for cuts in choices]
        outside = [[cut for cut in cuts if cut not in inside] for cuts in choices]
        end = next((cuts[-1] for cuts in outside + choices[1:] if cuts), limit)
        yield sentence[start:end]
        start = end
    yield sentence[start:]
