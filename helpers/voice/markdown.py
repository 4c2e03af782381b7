"""What a Markdown article says aloud. Only markup is silent: all else is read, or listed with its line."""

import heapq
import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock, blockquote, paragraph
from markdown_it.token import Token

from helpers.voice.passages import ADDRESS, HEADING_SECONDS, PARAGRAPH_SECONDS, Piece, read_passage

DEEPEST = 40  # levels, two to a list. The parser drops the rest of a file at its own limit
STRETCH = 3000  # characters parsed at once: the parser's time and memory grow with their square
QUOTE_LINES = 100  # of a quotation, for the same reason

_FRONT_MATTER = re.compile(
    r"\s*+(?P<rule>---|\+\+\+) *\n(?P<fields>.*?)\n(?:(?P=rule)|\.\.\.) *$", re.S | re.M
)
_FIELD = re.compile(r"(?:\S{1,60} ){0,4}\S{0,60}:(?:\s|$)")  # of YAML, with a key of a few words
# Code is matched only so that what it holds is passed over.
_HIDDEN = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*? (?:^[ \t>]*+(?P=fence)|\Z)
      | (?<!`)(?P<ticks>`++) [^\n]{1,200}? (?P=ticks) | \\.
      | (?P<hidden> <!--.*?--> | data:[\w/+.-]{1,40};base64,[\w+/=]++
          | <(?P<element>script|style)\b (?:(?!</?(?P=element)\b).)*+ </(?P=element)\s*> )
      | (?P<times> (?<=\d)\*(?=\d) )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
# A year is no list's number, a footnote no link's address, and neither is the word in "[Note]: Important".
_PROSE = re.compile(r"\d{3,}[.)]|\[\^|\[[^\]]{1,99}\]: *[^\s/#:.<]+[.!?]? *$")
_SILENT = re.compile(rf"{ADDRESS}|\A\[[ xX]\] |\A\[![A-Z]+\]")  # also a task's box, and GitHub's [!NOTE]
_TAG_NAME = re.compile(r"</?([a-z][a-z\d-]*)")
_NEEDS_NO_END = {"br", "hr", "wbr", "img", "p", "li", "dt", "dd", "tr", "td", "th"}
_APART = {*block_names, "pre"}


def read_markdown(text: str, longest: int) -> Iterator[Piece]:
    text, scripts = _without_hidden(_without_front_matter(text))
    return heapq.merge(scripts, _blocks(text, longest), key=lambda piece: piece.line)


def _without_front_matter(text: str) -> str:
    """Prose may also stand between two rules, so each line must look like a field, or a part of one."""
    found = _FRONT_MATTER.match(text)
    if not found or found["fields"].startswith("\n#"):
        return text
    outer = [line for line in found["fields"].split("\n") if line[:1] not in ("", *" \t#-]}")]
    if found["rule"] == "---" and not (outer and all(map(_FIELD.match, outer))):
        return text
    return "\n" * found[0].count("\n") + text[found.end() :]


def _without_hidden(text: str) -> tuple[str, list[Piece]]:
    """Blank out comments, styles and scripts. One that never ends hides nothing."""
    last_end = text.rfind("-->") + 1
    text = text[:last_end] + text[last_end:].replace("<!--", "< !--")
    kept, listed, place, line = [], [], 0, 1
    for found in _HIDDEN.finditer(text):
        if not (found["hidden"] or found["times"]):
            continue
        before, breaks = text[place : found.start()], found[0].count("\n")
        line += before.count("\n")
        if found["element"] and before.rpartition("\n")[2].strip():  # a sentence may only be naming the tags
            listed.append(_code(line, line + breaks))
        kept += [before, "\\*" if found["times"] else "\n" * breaks]
        place, line = found.end(), line + breaks
    return "".join([*kept, text[place:]]), listed


def _code(first: int, last: int) -> Piece:
    return Piece(first, skipped="code is not read aloud" + (f", up to line {last}" if last > first else ""))


def _as_paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A rule for the parser, which keeps it from taking prose for markup."""
    is_prose = _PROSE.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    return bool(is_prose or state.level >= DEEPEST) and paragraph(state, start, end, silent)


def _short_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return blockquote(state, start, min(end, start + QUOTE_LINES), silent)


def _block_parser() -> MarkdownIt:
    """Without blocks of HTML, so that the words inside a <div> are parsed like any others."""
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * DEEPEST}).enable("table")
    parser.disable(["html_block", "inline"]).block.ruler.before("blockquote", "prose", _as_paragraph)
    ended_by_a_quote = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("blockquote", _short_quote, {"alt": ended_by_a_quote})
    return parser


def _blocks(text: str, longest: int) -> Iterator[Piece]:
    inline_parser = MarkdownIt("commonmark").enable("strikethrough")
    links: dict[str, Any] = {}
    closed = set(re.findall(r"</([a-z][a-z\d-]*)", text.lower()))
    lines, line, cells = text.split("\n"), 1, 0
    for token in _block_parser().parse(text, links):
        line = token.map[0] + 1 if token.map else line
        if token.type == "inline":
            parsed = (inline_parser.parseInline(each, links)[0] for each in _stretches(token.content))
            yield from _inline(
                (child for each in parsed for child in each.children or []), line, longest, closed
            )
            cells += 1
        elif token.type in ("fence", "code_block") and token.map:
            yield _code(line, token.map[1])
        elif token.type in ("heading_open", "heading_close", "hr"):
            yield Piece(line, pause=HEADING_SECONDS)
        elif token.type in ("paragraph_close", "tr_close"):
            yield Piece(line, pause=PARAGRAPH_SECONDS)
        if token.type == "tr_open":
            cells = 0
        elif (
            token.type == "tr_close"
            and len(re.findall(r"(?<!\\)\|", lines[line - 1].strip(" \t>|"))) >= cells
        ):
            yield Piece(line, skipped="the row has more cells than the table's head, and those are not read")


def _stretches(text: str) -> Iterator[str]:
    """Cut where markup is least likely to be open. The parser keeps a space at the end, so none is lost."""
    start = 0
    while len(text) - start > STRETCH:
        places = (text.rfind(gap, start + 1, start + STRETCH) for gap in (".\n", ". ", "\n", " "))
        end = next((place + 1 for place in places if place > 0), start + STRETCH)
        yield text[start:end]
        start = end
    yield text[start:]


def _inline(tokens: Iterator[Token], line: int, longest: int, closed: set[str]) -> Iterator[Piece]:
    passages: list[list[str]] = [[]]  # HTML's blocks and cells each begin one
    for token in tokens:
        if token.type in ("text", "code_inline"):
            passages[-1].append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            passages[-1].append("\n")
        elif token.type == "html_inline":
            name = found[1] if (found := _TAG_NAME.match(token.content.lower())) else ""
            passages[-1].append(_said_of_tag(token.content, name, closed))
            if name in _APART:
                passages.append([])
    for index, parts in enumerate(passages):
        if index:
            yield Piece(line, pause=PARAGRAPH_SECONDS)
        text = "".join(parts)
        yield from read_passage(_SILENT.sub("", text), line, longest)
        line += text.count("\n")


def _said_of_tag(tag: str, name: str, closed: set[str]) -> str:
    """In "press <Enter>" or "the <script> tag", what looks like a tag is a word: nothing ever closes it."""
    if name == "break":
        return tag
    if name and name not in closed and name not in _NEEDS_NO_END and not re.search("[=/]", tag):
        return f" {tag[1:-1]}"
    return (" " if name == "br" else "") + "\n" * tag.count("\n")
