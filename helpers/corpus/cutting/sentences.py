"""The sentences of a plain script, and the letters by which they are compared with what was heard."""

import re
import unicodedata
from pathlib import Path
from statistics import median

from helpers.errors import InputError
from helpers.text.language import Language
from helpers.text.sentences import split_sentences
from helpers.text_files import UNREADABLE, is_damaged, read_lines, tidy

MAX_SCRIPT_CHARACTERS = 1_000_000  # six times what three hours can hold
LONGEST = {"ko": 120}  # characters in a clip: about 20 seconds of speech
LONGEST_OTHERWISE = 300

_DOCUMENTS = (".doc", ".docx", ".hwp", ".hwpx", ".odt", ".pages", ".pdf", ".rtf")
_NUMBER, _BULLET = re.compile(r"^\d+(?:[.):]\s+|\t)"), re.compile(r"^(?:[-*•>]|#+)\s+")
SENTENCE_END = re.compile(r"""[.!?。！？…]["'”’)」』]*$""")


def script_lines(path: Path) -> list[str]:
    if path.suffix.lower() in _DOCUMENTS:
        raise InputError(f"{path.name} is a formatted document: save it as plain text, and give that file")
    lines = read_lines(path)
    if damaged := [number for number, line in enumerate(lines, 1) if is_damaged(line)]:
        raise InputError(f"{path}, line {damaged[0]} {UNREADABLE}")
    if (size := sum(map(len, lines))) > MAX_SCRIPT_CHARACTERS:
        raise InputError(
            f"{path} has {size:,} characters, and the limit is {MAX_SCRIPT_CHARACTERS:,}; "
            "keep only the part that was read"
        )
    return lines


def script_sentences(lines: list[str], language: Language) -> list[str]:
    """What should become one clip each: the lines of a list, or the sentences of paragraphs."""
    lines = [tidy(line) for line in lines]
    if sum(bool(_NUMBER.match(line)) for line in lines) > sum(map(bool, lines)) / 2:
        lines = [_NUMBER.sub("", line) for line in lines]
    elif _is_wrapped(lines):
        lines = _unwrap(lines)
    lines = [" ".join(_BULLET.sub("", line).split()) for line in lines if line]
    longest = LONGEST.get(language.name, LONGEST_OTHERWISE)
    parts = [split_sentences(line, longest) for line in lines]
    is_list = sum(len(each) > 1 for each in parts) <= len(lines) / 4
    return [
        sentence
        for line, sentences in zip(lines, parts, strict=True)
        for sentence in ([line] if is_list and len(line) <= longest else sentences)
    ]


def _is_wrapped(lines: list[str]) -> bool:
    """Whether an editor broke the lines at a margin: they are equally long, and end in mid-sentence."""
    inner = [line for line, following in zip(lines, lines[1:], strict=False) if line and following]
    if sum(bool(SENTENCE_END.search(line)) for line in inner) >= len(inner) / 2:
        return False
    has_sentences = any(len(split_sentences(line)) > 1 for line in inner)
    return has_sentences and median(map(len, inner)) >= max(25, 0.8 * max(map(len, inner)))


def _unwrap(lines: list[str]) -> list[str]:
    margin = max(map(len, lines))
    return "".join(line + (" " if len(line) > margin / 2 else "\n") for line in lines).split("\n")


def letters_of(text: str, language: Language) -> str:
    """As spoken, without spaces or marks. Hangul is in jamo, so that a near miss counts as one."""
    spoken = unicodedata.normalize("NFD", language.normalize(text).lower())
    return "".join(filter(str.isalnum, spoken)).replace("\N{HANGUL CHOSEONG IEUNG}", "")  # which is silent
