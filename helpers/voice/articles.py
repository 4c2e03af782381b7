"""From plain text or Markdown to what is said aloud: sentences and pauses, each with its line."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from helpers.text.sentences import split_sentences

PARAGRAPH_SECONDS, HEADING_SECONDS, LONGEST_BREAK = 0.5, 1.0, 10.0  # beyond the pause between sentences
WRAPPED = 100  # characters. Plain text with longer lines has a paragraph on each
FRONT_MATTER = re.compile(r"\A---\n\w+:.*\n(?:.*\n){0,100}?---\n")
UNSPOKEN = re.compile(r"(?:https?://|www\.)[!-~]*[\w/](?<![^!-~])|\[\^[^\]\s]{1,20}\]:?|^\[[ xX]\] ")
BREAK = re.compile(
    r"""<break(?:\s+time\s*=\s*["']?(\d{1,9}(?:\.\d+)?|\.\d+)\s*(m?s)["']?)?\s*/?>""", re.IGNORECASE
)


class Piece(NamedTuple):
    """A sentence to say, a pause, or something that is passed over."""

    line: int
    text: str = ""
    pause: float = 0.0  # seconds
    is_asked: bool = False  # a pause that the text asks for is added; of the others, the longest counts
    skipped: str = ""  # the reason


def read_article(text: str, is_markdown: bool, longest: int) -> Iterator[Piece]:
    """Plain text is read as Markdown too, except that an indented paragraph is not code."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    parser = parser if is_markdown else parser.disable("code")
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), unicodedata.normalize("NFC", text))
    line = 1
    for token in parser.parse(text):
        line = token.map[0] + 1 if token.map else line
        if token.type == "inline":
            unwrapped = not is_markdown and max(map(len, token.content.split("\n"))) > WRAPPED
            yield from block_pieces(token, line, longest, unwrapped)
        elif token.type in ("fence", "code_block"):
            yield Piece(line, skipped="code is not read aloud")
        elif token.type in ("heading_open", "heading_close", "hr"):
            yield Piece(line, pause=HEADING_SECONDS)
        elif token.type in ("paragraph_close", "tr_close"):
            yield Piece(line, pause=PARAGRAPH_SECONDS)


def block_pieces(block: Token, line: int, longest: int, unwrapped: bool) -> Iterator[Piece]:
    text, hidden = "", False
    for token in [*(block.children or []), None]:
        tag = token.content.lower() if token and token.type == "html_inline" else ""
        is_newline = token is not None and token.type in ("softbreak", "hardbreak")
        hidden = tag.startswith(("<script", "<style")) or (
            hidden and not tag.startswith(("</script", "</style"))
        )
        if token and token.type in ("text", "code_inline") and not hidden:
            text += token.content
        text += (
            "\n" if is_newline else " " * tag.startswith(("<br>", "<br/", "<br ")) + "\n" * tag.count("\n")
        )
        if token is None or tag.startswith("<break") or (is_newline and unwrapped):
            yield from sentences(UNSPOKEN.sub("", text), line, longest)
            line, text = line + text.count("\n"), ""
            if token:
                yield break_of(tag, line) if tag else Piece(line, pause=PARAGRAPH_SECONDS)


def sentences(text: str, line: int, longest: int) -> Iterator[Piece]:
    flat, place = text.replace("\n", " "), 0
    for sentence in split_sentences(flat, longest):
        start = max(place, flat.find(sentence, place))
        line, place = line + text.count("\n", place, start), start
        yield Piece(line, sentence)
        line, place = line + text.count("\n", place, place + len(sentence)), place + len(sentence)


def break_of(tag: str, line: int) -> Piece:
    found = BREAK.fullmatch(tag)
    seconds = float(found[1] or 0.5) / (1000 if found[2] == "ms" else 1) if found else None
    if seconds is None or seconds > LONGEST_BREAK:
        return Piece(line, skipped=f'a pause is written as <break time="500ms"/>, up to {LONGEST_BREAK:g} s')
    return Piece(line, pause=seconds, is_asked=True)
