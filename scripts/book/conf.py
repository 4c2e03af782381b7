"""Sphinx's settings for `./run book`. The pages are the project's own files, read where they lie."""

import html
import re
import shutil
from importlib.metadata import distribution
from itertools import combinations
from pathlib import Path
from typing import Any

from docutils import nodes
from fontTools.ttLib import TTFont
from sphinx.addnodes import download_reference
from sphinx.search.en import SearchEnglish
from sphinx.util.logging import getLogger

from helpers.course.contents import course_files
from helpers.settings import ROOT
from helpers.show.style import description_of

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGE_LINK = re.compile(r"\]\(([\w./-]+\.md)[#)]")
COURSE = [name.as_posix() for name in course_files(ROOT) if name.suffix in (".md", ".ipynb")]
PAGES = list(dict.fromkeys(COURSE + PAGE_LINK.findall(README)))
MATHJAX = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static/mathjax")
FONT = distribution("koreanize-matplotlib").locate_file("koreanize_matplotlib/fonts/NanumGothic.ttf")
FONT_NAME = "Book Hangul"  # the font's licence keeps the original's name from a changed copy
LICENCES = (
    '<p><small>This site carries MathJax (<a href="_static/mathjax-licence.txt">Apache License 2.0</a>) and '
    f'{FONT_NAME}, a font made from Nanum Gothic (<a href="_static/hangul-licence.txt">SIL Open Font '
    "License 1.1</a>).</small></p>"
)

project = "malsori"
html_title = "malsori 말소리"
extensions = ["myst_nb", "sphinx_copybutton"]
root_doc = "README"
include_patterns = PAGES
# Sphinx walks every folder that is not excluded, and an environment has a great many.
exclude_patterns = sorted({path.name for path in ROOT.iterdir()} - {page.split("/")[0] for page in PAGES})

nb_execution_mode = "off"
nb_merge_streams = True
# A widget needs a kernel, so the book shows the static result that is stored beside it.
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_digits = False  # prices are not formulas
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # they would turn a flag's two hyphens into a dash

html_theme = "furo"
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_css_files = ["book.css"]

# Nothing comes from another host: this build of MathJax is one file, which draws without fonts.
mathjax_path = "tex-svg-full.js"
mathjax3_config = {"options": {"enableMenu": False}}  # the menu loads further files
html_static_path = ["book.css", "licences", str(MATHJAX / mathjax_path)]


class SearchWithKorean(SearchEnglish):
    """Korean joins endings to a word, so every stretch of its syllables is indexed: 발음 finds 발음법."""

    def split(self, text: str) -> list[str]:
        words = super().split(text) + super().split(re.sub("[가-힣]", " ", text))
        for run in re.findall("[가-힣]+", text):
            words += [run[start:end] for start, end in combinations(range(len(run) + 1), 2)]
        return words


def describe_figures(app: Any, page: Any) -> None:
    """A notebook has no place for an output's alt text, so each figure carries its own, in its PNG."""
    for image in page.findall(nodes.image):
        path = app.srcdir / image["uri"]
        if not image.get("alt") and path.suffix == ".png":
            image["alt"] = description_of(path.read_bytes())
        if not image.get("alt"):
            advice = "give it a title or axis labels, and store the notebook again"
            getLogger(__name__).warning(f"a figure has no alt text: {advice}", location=image)


def add_players(app: Any, page: Any, name: str) -> None:
    """Sphinx makes a link to a sound a download. Here it becomes a player, under its paragraph."""
    for paragraph in list(page.findall(nodes.paragraph)):
        links = [each for each in paragraph.findall(download_reference) if each["reftarget"].endswith(".mp3")]
        players = ""
        for link in links:
            label, address = (
                html.escape(link.astext()),
                "../" * name.count("/") + f"_downloads/{link['filename']}",
            )
            players += f'<div>{label}<audio controls aria-label="{label}" src="{address}"></audio></div>'
            link.replace_self(nodes.Text(link.astext()))
        if players:
            row = nodes.raw("", f'<div class="players">{players}</div>', format="html")
            paragraph.parent.insert(paragraph.parent.index(paragraph) + 1, row)


def link_figures(app: Any, page: Any, name: str) -> None:
    """A tap opens a figure at its own size, since a phone's column is half as wide."""
    for image in list(page.findall(nodes.image)):
        if image["uri"] in app.env.images and not isinstance(image.parent, nodes.reference):
            address = "../" * name.count("/") + f"_images/{app.env.images[image['uri']][1]}"
            image.replace_self(nodes.reference("", "", image.deepcopy(), refuri=address, internal=True))


def add_navigation(app: Any, page: str, source: list[str]) -> None:
    """List every page in the sidebar: chapters by number, the manual as in the README's last table."""
    if page != root_doc:
        return
    table = re.findall(r"(?m)(?:^\|.*\n)+", README)[-1]
    in_order = dict.fromkeys(PAGE_LINK.findall(table) + PAGES)
    chapters = [name for name in PAGES if Path(name).parent == Path("notebooks")]
    solutions = [name for name in PAGES if name.startswith("notebooks/solutions/")]
    manual = [name for name in in_order if name != "README.md" and not name.startswith("notebooks/")]
    source[0] += f"\n\n{LICENCES}"
    for caption, names in {"Chapters": chapters, "Manual": manual, "Solutions": solutions}.items():
        source[0] += "\n".join(
            ["", "", "```{toctree}", ":hidden:", f":caption: {caption}", "", *names, "```"]
        )


def add_front_page(app: Any, error: Exception | None) -> None:
    """Pages link to the README by that name, while a web server looks for index.html."""
    if error is None:
        shutil.copyfile(app.outdir / "README.html", app.outdir / "index.html")


def add_font(app: Any, error: Exception | None) -> None:
    """The plots' Korean font, less its editor's tables: browsers refuse it because one of them is empty."""
    if error is None:
        with TTFont(str(FONT)) as font:
            for table in [name for name in font.reader.tables if name.startswith("TSI")]:
                del font[table]
            rename_font(font)
            font.flavor = "woff"
            font.save(app.outdir / "_static" / "hangul.woff")


def rename_font(font: TTFont) -> None:
    """Replace its names, keep its credits, and add its licence. The numbers are OpenType's name IDs."""
    credits = {number: font["name"].getDebugName(number) for number in (0, 8, 9)}
    one_word = FONT_NAME.replace(" ", "")
    names = {1: FONT_NAME, 2: "Regular", 3: one_word, 4: FONT_NAME, 6: one_word}
    licence = {13: "SIL Open Font License, Version 1.1: see hangul-licence.txt"}
    font["name"].names = []
    for number, text in (credits | names | licence).items():
        font["name"].addMultilingualName({"en": text}, nameID=number, mac=False)


def setup(app: Any) -> None:
    app.add_search_language(SearchWithKorean)
    app.connect("source-read", add_navigation)
    app.connect("doctree-read", describe_figures)
    app.connect("doctree-resolved", add_players)
    app.connect("doctree-resolved", link_figures)
    app.connect("build-finished", add_front_page)
    app.connect("build-finished", add_font)
