"""`./run book`. The site is built once, for the tests that read its files and for those that open it."""

import json
import re
import runpy

import numpy as np
import pytest
from bs4 import BeautifulSoup
from fontTools.ttLib import TTFont

from helpers.course.contents import course_files
from helpers.settings import ROOT

PHONE = {"width": 360, "height": 740}


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    site = tmp_path_factory.mktemp("book")
    status = runpy.run_path(str(ROOT / "scripts" / "course.py"))["build_book"](site)
    assert status == 0, "the book must build without a warning"
    return site


@pytest.fixture(scope="module")
def pages(book):
    names = [path.relative_to(book).as_posix() for path in book.rglob("*.html")]
    return {name: BeautifulSoup(read(book / name), "html.parser") for name in names}


@pytest.fixture
def phone(chromium):
    context = chromium.new_context(viewport=PHONE, is_mobile=True)
    yield context.new_page()
    context.close()


def test_the_navigation_has_every_page_and_follows_the_readme(pages):
    listed = [link["href"] for link in pages["index.html"].select(".sidebar-tree a")]
    sources = [name for name in course_files(ROOT) if name.suffix in (".md", ".ipynb")]
    assert {*listed, "README.html"} >= {name.with_suffix(".html").as_posix() for name in sources}
    table = [
        link["href"] for link in pages["index.html"].select("article table")[-1].select("td:first-child a")
    ]
    assert table[0] == "docs/setup.html" and listed[listed.index(table[0]) :][: len(table)] == table
    assert not any(page.select("a.download[href$='.md']") for page in pages.values())


def test_no_page_needs_another_host(book, pages):
    for name, page in pages.items():
        loaded = [tag.get("src") or tag["href"] for tag in page.select("[src], link[rel=stylesheet]")]
        fetched = [address.partition("?")[0] for address in loaded if not address.startswith("data:")]
        assert fetched and [each for each in fetched if not ((book / name).parent / each).is_file()] == []
        assert not page.select(".math") or any("tex-svg" in address for address in fetched)


def test_every_stored_sound_has_its_player(pages):
    for name in course_files(ROOT):
        if name.suffix == ".ipynb":
            players = pages[name.with_suffix(".html").as_posix()].select("audio[src]")
            assert len(players) == len(re.findall("<audio [^>]*src=", read(ROOT / name)))


def test_every_figure_says_what_it_shows_and_opens_at_a_tap(pages):
    for name, page in pages.items():
        for image in page.select("article img"):
            assert len(image["alt"].split()) >= 5, (name, image["alt"])
            assert image["src"].startswith("data:") or image.find_parent("a")["href"] == image["src"]


def test_the_search_finds_a_korean_word_inside_a_longer_one(book):
    index = json.loads(read(book / "searchindex.js").partition("(")[2].removesuffix(")"))
    for part, word in [("발음", "발음법"), ("소리", "말소리")]:
        assert np.isin(index["terms"][word], index["terms"][part]).all()


def test_the_font_has_a_name_of_its_own_and_the_licences_are_linked(book, pages):
    with TTFont(book / "_static" / "hangul.woff") as font:
        names = " ".join(str(record) for record in font["name"].names)
        assert ord("말") in font.getBestCmap()
    assert not re.search("(?i)nanum|나눔", names) and "NHN Corporation" in names
    texts = [
        read(book / link["href"]) for link in pages["index.html"].select("article a[href$='licence.txt']")
    ]
    for words in ("SIL OPEN FONT LICENSE", "Reserved Font Name Nanum", "Apache License"):
        assert any(words in text for text in texts)


def test_the_front_page_plays_its_samples_and_the_browser_takes_the_font(book, phone):
    phone.goto((book / "index.html").as_uri())
    players = phone.locator("article audio").all()
    assert len(players) == read(ROOT / "README.md").count(".mp3)") > 0
    for player in players:
        assert player.evaluate("audio => audio.play().then(() => audio.duration)") > 1
    assert phone.locator("a[href$='.mp3']").count() == 0
    assert (
        phone.evaluate("""document.fonts.load('1em "Book Hangul"', "말").then(fonts => fonts.length)""") == 1
    )


def test_every_formula_fits_a_phone(book, pages, phone):
    with_formulas = [name for name, page in pages.items() if page.select("div.math")]
    assert with_formulas
    for name in with_formulas:
        phone.goto((book / name).as_uri())
        phone.evaluate("MathJax.startup.promise")
        boxes = [each.bounding_box() for each in phone.locator("mjx-container > svg").all()]
        assert boxes and all(box["x"] + box["width"] <= PHONE["width"] for box in boxes if box), name
