"""What is said of an article, and what is not."""

import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import InputError
from helpers.text.documents import read_document
from helpers.voice.articles import open_article, read_article

ARTICLE = """---
title: Not said
---
# The *old* mill

It stands by [the river](https://example.com/river), and it
is **still** turning.[^1] See https://example.com/a_(b)?c=1.

```python
print("no")
```

- [x] One &amp; two ![a picture](mill.png)
- Wait<break time="500ms"/> for `it`. <!-- a note -->

| left | right |
|---|---|
| up | <b>down</b> |
"""


def said(text, is_markdown=True):
    return [(each.line, each.text) for each in read_article(text, is_markdown, 300) if each.text]


def sentences(text, is_markdown=True):
    return [sentence for _, sentence in said(text, is_markdown)]


def listed(text, is_markdown=True):
    return [each.line for each in read_article(text, is_markdown, 300) if each.skipped]


def test_markup_and_addresses_are_not_spoken():
    assert said(ARTICLE) == [
        (4, "The old mill"),
        (6, "It stands by the river, and it is still turning."),
        (7, "See ."),
        (13, "One & two"),
        (14, "Wait"),
        (14, "for it."),
        (16, "left"),
        (16, "right"),
        (18, "up"),
        (18, "down"),
    ]


def test_plain_text_may_indent_and_may_have_a_paragraph_on_each_line():
    assert said("    It was late.\n    We left.", False) == [(1, "It was late."), (2, "We left.")]
    assert said(f"A title\n{'word ' * 30}end.", False)[0] == (1, "A title")
    assert said("자세한 것은 https://example.com에서 보세요.") == [(1, "자세한 것은 에서 보세요.")]


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [*"\n\n\n #*_`>|-[]()<.", "word", "말", "<break/>", "<!--", "-->", "<li>", "```", "    "]
        )
    ),
    st.booleans(),
)
def test_any_markup_gives_pieces_in_order_on_lines_that_exist(parts, is_markdown):
    text = "".join(parts)
    lines = [line for line, _ in said(text, is_markdown)]
    assert lines == sorted(lines) and all(1 <= line <= text.count("\n") + 1 for line in lines)


@pytest.mark.parametrize(
    "text",
    [
        "1984. That was the year.",
        "2024. 3. 1. 회의가 열렸다.",
        "[Note]: Important",
        "Press <Enter> now.",
        "2*3*4",
        "Use the <script> tag. Then <!-- this --> too.",
        "![a picture](mill) and x[4], at 10:30:15",
        "- 5 degrees",
    ],
)
def test_plain_text_is_not_markdown(text):
    assert " ".join(sentences(text, False)) == text


def test_the_layout_of_plain_text_gives_its_pauses():
    pieces = read_article("Title\n~~~~~\nIt was\nlate.\n* milk\n* eggs\n2) tea", False, 300)
    assert [each.text or each.pause for each in pieces] == [
        *("Title", 0.5, 1.0, "It was late.", 0.5, "milk", 0.5, "eggs", 0.5, "2) tea", 0.5)
    ]


WORDS = ["word", "Enter", "script", "말", "1984", "7", "title"]
SIGNS = [*"\n\n #*_`>|[]()<.~=+!&", "- ", ": ", "```", "~~~", "\n---\n", "    ", "<!--", "--> ", "1. "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([f" {word} " for word in WORDS] + SIGNS), max_size=40))
def test_no_word_of_plain_text_is_lost(parts):
    text = "".join(parts)
    assert re.findall(r"[^\W_]+", " ".join(sentences(text, False))) == re.findall(r"[^\W_]+", text)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([" word ", *"\n\n #*_`>|~", "- ", "> " * 30, "```", "\n|-|\n", "<style>"])))
def test_a_word_of_markdown_is_read_or_something_is_listed(parts):
    text = "".join(parts)
    assert listed(text) or " ".join(sentences(text)).count("word") == text.count("word")


@pytest.mark.parametrize("depth", [10, 60])
def test_a_deep_list_is_read_and_so_is_what_follows(depth):
    text = "".join(f"{'  ' * level}- item{level}\n" for level in range(depth)) + "\nThe end."
    assert re.findall(r"\w+", " ".join(sentences(text))) == re.findall(r"\w+", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use the <script> tag. Then rest.\n\n<script>go()</script>", ["Use the script tag.", "Then rest."]),
        ("Press <Enter> for <b>bold</b>.", ["Press Enter for bold."]),
        ("Write `<!--` here and `-->` there.", ["Write <!-- here and --> there."]),
        ("1984. That was 2*3*4.", ["1984.", "That was 2*3*4."]),
        ("[Note]: Important\n\n[link]: https://example.com", ["[Note]: Important"]),
        ("Yes.[^1]\n\n[^1]: Ibid.", ["Yes.", "Ibid."]),
        ("---\nOnly prose.\n\n---\nMore.", ["Only prose.", "More."]),
        ("<ul><li>be kind</li><li>be brief</li></ul>", ["be kind", "be brief"]),
        ("<table><tr><td>up</td><td>down</td></tr></table>", ["up", "down"]),
    ],
)
def test_what_only_looks_like_markup_is_read(text, expected):
    assert (sentences(text), listed(text)) == (expected, [])


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- one\n\ntwo\n```\n-->",
        "<STYLE>\np { color: red }\n\nb { color: blue }\n</STYLE>",
        "---\ntitle: One\n\ntags:\n  - two\n---",
        '---\n# a note\n"og:image": a\nlast-edited by: 나\n...',
        '+++\ntitle = "One"\n+++',
        f"![a picture](data:image/png;base64,{'A' * 9000})",
    ],
    ids=range(6),
)
def test_what_a_page_does_not_show_is_silent(hidden):
    assert said(f"{hidden}\n\nHello.") == [(hidden.count("\n") + 3, "Hello.")] and not listed(hidden)


def test_what_is_no_markup_and_is_not_read_is_listed_by_line():
    assert listed("One.\n\n| a |\n|---|\n| b | c |\n\nFrom <style> to </style>.\n\n~~~\nrest") == [5, 7, 9]
    assert listed("One.\nSee www.example.com and\nitems[4].", False) == [2, 3]


@pytest.mark.parametrize("is_markdown", [False, True])
def test_words_are_whole_and_marks_are_silent(is_markdown):
    text = "It was un-\nusually well-\nknown in May.[4][5] It flew :rocket: by.\nGood."
    assert said(text, is_markdown) == [
        (1, "It was unusually well-known in May."),
        (3, "It flew by."),
        (4, "Good."),
    ]


@pytest.mark.parametrize("unit", ["*a ", "a <!--", "*a"])
def test_a_long_paragraph_of_open_markup_takes_little_memory_and_loses_nothing(unit):
    text = unit * (20_000 // len(unit))
    tracemalloc.start()
    spoken, peak = "".join(sentences(text)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert spoken.count("a") == text.count("a") and peak < 20e6


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_an_article_however_it_was_saved(encoding, tmp_path):
    (tmp_path / "a.txt").write_bytes("“It’s late.”\r\nThe café shut.".encode(encoding))
    assert [each.text for each in open_article(tmp_path / "a.txt", 300)][:2] == [
        "“It’s late.”",
        "The café shut.",
    ]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.wav", b"RIFF\0\0\0\0WAVE", "malsori cut"),
        ("a.txt", b"RIFF\0\0\0\0WAVE", "malsori cut"),
        ("a.txt", b"1\r\n00:00:01,000 --> 00:00:02,000\r\nHello.", "sed"),
        ("a", b"%PDF-1.7", "pdftotext"),
        ("a.EPUB", b"PK\3\4", "pandoc -f epub"),
        ("a.md", b"<!DOCTYPE html>", "pandoc -f html"),
        ("a.txt", b"From: a@example.com\nMIME-Version: 1.0\n\nHello.", "python -c"),
        ("a.txt", b"word\n" * 1_000_001, "the limit is 5,000,000"),
        ("a.png", bytes(range(256)) * 4, "not text"),
    ],
    ids=range(9),
)
def test_another_format_is_refused_with_a_command(name, content, advice, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=advice):
        open_article(tmp_path / name, 300)


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are quoted for a POSIX shell")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my talk.srt", "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Hello.</i>\r\n"),
        ("my talk.eml", "Subject: Hi\nContent-Transfer-Encoding: base64\n\nSGVsbG8u\n"),
    ],
)
def test_the_command_gives_an_article(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError) as refusal:
        open_article(tmp_path / name, 300)
    printer, _, reader = str(refusal.value).partition(", with ")[2].rpartition(" | ")
    printed = subprocess.check_output(re.sub("^python", sys.executable, printer), shell=True)
    assert printed.strip() == b"Hello." and reader.startswith("malsori read RUN - -o ")

    with pytest.raises(InputError) as refusal:  # the commands that take no pipe advise a file
        read_document(tmp_path / name, 300)
    command = str(refusal.value).partition("convert it with ")[2]
    subprocess.run(re.sub("^python", sys.executable, command), shell=True, check=True)
    assert (tmp_path / "my talk-plain.txt").read_text().strip() == "Hello."


@pytest.mark.parametrize("is_markdown", [False, True])
def test_a_paragraphs_pause_follows_its_last_line(is_markdown):
    pieces = read_article("One.\nTwo.\n\nThree.", is_markdown, 300)
    assert [each.text or each.pause for each in pieces] == ["One.", "Two.", 0.5, "Three.", 0.5]
