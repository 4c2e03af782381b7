"""From an article, in plain text or Markdown, to what is said aloud: sentences and pauses."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from helpers.text.documents import read_document, read_piped_document
from helpers.voice.markdown import read_markdown
from helpers.voice.passages import HEADING_SECONDS, PARAGRAPH_SECONDS, Piece, read_passage

MOST_CHARACTERS = 5_000_000
STANDARD_INPUT = Path("-")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")
WRAPPED = 100  # characters. Plain text with longer lines has a paragraph on each

_RULE = re.compile(r"\s*+([-=~*_#^+─━])(?: ?\1){2,}+\s*$")  # or a title's underline
_BULLET = re.compile(r"\s*+(?:[•·▪◦]\s*+|(?:[-*+]|#++)\s++(?!\d))")
_NUMBERED = re.compile(r"\s*+(?:\d{1,2}[.)]|[-*+])\s")


def open_article(path: Path, longest: int) -> list[Piece]:
    """The pieces of a file, in sentences of at most `longest` characters. Other formats are refused."""
    if path == STANDARD_INPUT:
        text = read_piped_document(sys.stdin.buffer, MOST_CHARACTERS)
    else:
        text = read_document(path, MOST_CHARACTERS, pipe_to="malsori read RUN - -o {stem}.mp3")
    return list(read_article(text, path.suffix.lower() in MARKDOWN_SUFFIXES, longest))


def read_article(text: str, is_markdown: bool, longest: int) -> Iterator[Piece]:
    text = unicodedata.normalize("NFC", text)
    return read_markdown(text, longest) if is_markdown else _read_plain_text(text, longest)


def _read_plain_text(text: str, longest: int) -> Iterator[Piece]:
    """Its layout gives the pauses, and every word is read."""
    line = 1
    for kind, group in groupby(text.split("\n"), _kind_of):
        rows = list(group)
        if kind == "rule":
            yield Piece(line, pause=HEADING_SECONDS)
        elif kind == "text":
            for offset, paragraph in _paragraphs(rows):
                yield from read_passage("\n".join(paragraph), line + offset, longest)
                yield Piece(line + offset + len(paragraph) - 1, pause=PARAGRAPH_SECONDS)
        line += len(rows)


def _kind_of(row: str) -> str:
    if not row.strip():
        return "blank"
    return "rule" if _RULE.match(row) else "text"


def _paragraphs(rows: list[str]) -> list[tuple[int, list[str]]]:
    """Rows with no blank line between them, parted at a list's items. Each part has its first row's index."""
    is_wrapped = max(map(len, rows)) <= WRAPPED
    paragraphs: list[tuple[int, list[str]]] = []
    for index, row in enumerate(rows):
        bullet = _BULLET.match(row)
        continues = index > 0 and (is_wrapped or rows[index - 1].endswith("-"))
        if bullet or _NUMBERED.match(row) or not continues:
            paragraphs.append((index, []))
        paragraphs[-1][1].append(row[bullet.end() :] if bullet else row.strip())
    return paragraphs
