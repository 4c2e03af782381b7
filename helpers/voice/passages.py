"""From a passage of an article to its sentences and pauses, each with its line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from helpers.text.english.lexicon import lexicon
from helpers.text.sentences import split_sentences
from helpers.text_files import quoted

PARAGRAPH_SECONDS, HEADING_SECONDS, LONGEST_BREAK = 0.5, 1.0, 10.0  # beyond the pause between sentences

ADDRESS = r"(?:https?://|\bwww\.)[!-~]*[\w/](?<![^!-~])"
_CITATIONS = r"(?:\[(?:[1-9]\d{0,2}(?:[,–-] ?\d{1,3}){0,9}|[a-z]|note \d\d?|citation needed)\])++"
_EMOJI_NAMES = r"(?<![\w:])(?::(?:[a-z][a-z\d_+-]{0,40}|[+-]1):){1,20}(?![\w:])"
_MARKS = re.compile(rf"""(?<=[.,;:!?"”’)]){_CITATIONS}|\[\^[^\]\s]{{1,20}}\]:?|{_EMOJI_NAMES}|\xad""")
# These may be meant to be heard, as the index in items[4] is, so they are listed.
_LISTED = re.compile(rf"(?P<address>{ADDRESS})|(?:(?<=[^\W\d_]{{2}})|(?<=[가-힣])){_CITATIONS}")
_BREAK_TAG = re.compile(r"(<break\b[^<>\n]{0,80}>)", re.IGNORECASE)
_BREAK = re.compile(
    r"""<break(?:\s+time\s*=\s*["']?(\d{1,9}(?:\.\d+)?|\.\d+)\s*(m?s)["']?)?\s*/?>""", re.IGNORECASE
)
_HYPHENATED = re.compile(r"\b([A-Za-z]++)[-‐\xad] ?\n *+([a-z]++)(\S*+) ?")


class Piece(NamedTuple):
    """A sentence to say, a pause, or something that is passed over."""

    line: int
    text: str = ""
    pause: float = 0.0  # seconds
    is_asked: bool = False  # a pause that the text asks for is added; of the others, the longest counts
    skipped: str = ""  # the reason


def read_passage(text: str, line: int, longest: int) -> Iterator[Piece]:
    """`text` begins on `line`, and its line breaks end no sentence."""
    for index, part in enumerate(_BREAK_TAG.split(text)):
        if index % 2:
            yield _pause_of(part, line)
            continue
        spoken = _MARKS.sub("", _HYPHENATED.sub(_rejoin, part))
        pieces = [*_sentences(_LISTED.sub("", spoken), line, longest), *_listed(spoken, line)]
        yield from sorted(pieces, key=lambda piece: piece.line)
        line += part.count("\n")


def _rejoin(halves: re.Match[str]) -> str:
    """un-usually becomes one word, and well-known keeps its hyphen. The line break moves behind it."""
    first, second, rest = halves.groups()
    words = lexicon()
    is_compound = first.lower() in words and second in words and first.lower() + second not in words
    hyphen = "-" if is_compound else ""
    return f"{first}{hyphen}{second}{rest}\n"


def _sentences(text: str, line: int, longest: int) -> Iterator[Piece]:
    flat, place = text.replace("\n", " "), 0
    for sentence in split_sentences(flat, longest):
        start = max(place, flat.find(sentence, place))
        line, place = line + text.count("\n", place, start), start
        yield Piece(line, " ".join(sentence.split()))
        line, place = line + text.count("\n", place, place + len(sentence)), place + len(sentence)


def _listed(text: str, line: int) -> Iterator[Piece]:
    for number, row in enumerate(text.split("\n"), line):
        for found in _LISTED.finditer(row):
            kind = "an address" if found["address"] else "a footnote mark"
            yield Piece(number, skipped=f"{quoted(found[0])} is {kind}, and is not read aloud")


def _pause_of(tag: str, line: int) -> Piece:
    found = _BREAK.fullmatch(tag)
    seconds = float(found[1] or 0.5) / (1000 if (found[2] or "").lower() == "ms" else 1) if found else None
    if seconds is None or seconds > LONGEST_BREAK:
        return Piece(line, skipped=f'a pause is written as <break time="500ms"/>, up to {LONGEST_BREAK:g} s')
    return Piece(line, pause=seconds, is_asked=True)
