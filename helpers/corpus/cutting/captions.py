"""What a caption holds beside the words that are said: tags, sounds and the names of speakers."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from helpers.corpus.reading.markup import without_markup
from helpers.text_files import tidy

FEWEST_TURNS = 3  # a name that opens fewer rows may be a word of the text, as in "Warning: it is hot"
SMALL_CAST = 4  # names, which need not come back to be taken for speakers

# Only the tags that subtitles have, since <1987> and <기생충> are titles.
_TAGS = re.compile(
    r"</?(?:[ibuscv]|em|strong|ruby|rb|rt|lang|font|span)(?:\.[\w.-]++)?>|<(?:lang|font|span)\s[^<>]*+>"
    r"|<(?:\d++:)?\d\d:\d\d\.\d{3}>|\{\\[^{}]*+\}|\{/?[ibu]\}",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[\w.-]++)?\s([^<>]++)>")
_RUBY_BRACKET = re.compile(r"<rp>[^<>]*+</rp>")
_RUBY = re.compile(r"(?:<ruby>|(?<=</rt>))(?:[^<>]|</?rb>)*+<rt>([^<>]*+)")
_SOUND = re.compile(
    r"\[[^\[\]]*+\](?!:)|♪[^♪]*+♪|[♪♫]|^(?:- ?|>> ?)?(?:\([^()]*+\)|\*[^*\n]++\*$)|\([A-Z ]{4,}ING\)",
    re.MULTILINE,
)
_TURN = re.compile(r"\A(?:>>+ ?|[-–—] |-(?=[^\W\d]))")
_NAME = re.compile(
    r"(?:\[(?P<boxed>[^\[\]]{1,40})\]|(?P<bare>[^\W\d_][^:,!?\"“]{0,39}?)(?: ?\([^()]{1,30}\))?) ?:(?: |$)"
)


class Caption(NamedTuple):
    text: str
    speakers: tuple[str, ...]
    is_turn: bool


def caption_rows(text: str) -> list[str]:
    """The rows as the screen shows them. Of ruby, only the reading stays."""
    text = _RUBY.sub(r"\1", _RUBY_BRACKET.sub("", _LINE_BREAK.sub("\n", text)))
    text = html.unescape(_TAGS.sub("", _VOICE.sub(r"[\1]: ", text)))
    rows = (" ".join(tidy(row).split()) for row in text.split("\n"))
    return [row for row in rows if row]


def spoken_captions(texts: Sequence[str]) -> list[Caption]:
    """A caption that names nobody goes on with the last speaker."""
    captions = [[row.strip() for row in _SOUND.sub("", text).split("\n") if row.strip()] for text in texts]
    names = speaker_names([rows[0] for rows in captions if rows], [row for rows in captions for row in rows])
    result, speaker = [], ""
    for rows, text in zip(captions, texts, strict=True):
        said, speakers = [], []
        for row in rows:
            name, words = split_name(row, names)
            speaker = name or speaker
            said.append(_SOUND.sub("", words))
            speakers.append(speaker)
        result.append(Caption(" ".join(said), tuple(filter(None, dict.fromkeys(speakers))), ">>" in text))
    cleaned = without_markup([caption.text for caption in result])
    return [caption._replace(text=text) for caption, text in zip(result, cleaned, strict=True)]


def split_name(row: str, names: set[str]) -> tuple[str, str]:
    """The speaker that a row begins with, if that is one of `names`, and the words after it."""
    name, words = _opening(row)
    return (name, words) if name in names else ("", _TURN.sub("", row))


def habitual_names(rows: Sequence[str]) -> set[str]:
    """The names before the colons, if most rows begin with one, as those of a meeting or a play do."""
    counts = Counter(name for name, _ in map(_opening, rows) if name)
    names = {name for name, count in counts.items() if count > 1 or _is_name_like(name)}
    turns = sum(counts[name] for name in names)
    return names if turns > len(rows) / 2 and len(names) <= max(SMALL_CAST, turns / 2) else set()


def speaker_names(first_rows: Sequence[str], rows: Sequence[str]) -> set[str]:
    """Captions may also name a speaker only at a change: in capitals or brackets, after >>, or often."""
    counts = Counter(name for name, _ in map(_opening, rows) if name and _is_name_like(name))
    marked = {_opening(row)[0] for row in rows if row.startswith(">>")} & counts.keys()
    marked |= {_opening(row)[0] for row in rows if row.startswith("[")} - {""}
    if not "".join(rows).isupper():
        marked |= set(filter(str.isupper, counts))
    names = habitual_names(first_rows) | marked | {name for name in counts if counts[name] >= FEWEST_TURNS}
    full_names = {name for name in counts if " " in name and name.istitle()}
    return names | full_names if names else names  # where speakers are named, one may speak only once


def _opening(row: str) -> tuple[str, str]:
    row = _TURN.sub("", row)
    found = _NAME.match(row)
    return ((found["boxed"] or found["bare"]).strip(), row[found.end() :]) if found else ("", row)


def _is_name_like(name: str) -> bool:
    words = name.split()
    return len(words) <= 3 and not any(word[0].islower() for word in words)
