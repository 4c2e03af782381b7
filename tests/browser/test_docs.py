import re

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs the playwright package").expect

RESOLVED = re.compile("/files/|^#")  # a link's address, once JupyterLab has taken charge of its clicks
FILLER = "\n\nwords" * 80 + "\n\n"


def test_a_link_to_the_docs_opens_them_rendered_at_its_section(lab):
    first = ["# First", "## `malsori check`: the Report\n\n[onwards](second.md#한글-and-more)", "## End"]
    second = [
        "# Second\n\n[down](#the-end)",
        "## 한글, and More\n\n[up](#second)",
        "## The end\n\n[back](first.md#end)",
    ]
    for name, sections in (("first.md", first), ("second.md", second)):
        (lab.root / name).write_text(FILLER.join(sections), encoding="utf-8")
    output = lab.run(
        "from IPython.display import Markdown\nMarkdown('[the docs](first.md#malsori-check-the-report)')"
    )
    page = lab.page.locator(".jp-MarkdownViewer:visible")
    try:
        for link, heading in [
            (output.get_by_text("the docs"), "the Report"),
            (page.get_by_text("onwards"), "and More"),
            (page.get_by_text("up", exact=True), "Second"),
            (page.get_by_text("down"), "The end"),
            (page.get_by_text("back"), "End"),  # a page that is already open
        ]:
            expect(link).to_have_attribute("href", RESOLVED)
            link.click()
            expect(page.get_by_role("heading", name=re.compile(heading))).to_be_in_viewport()
    finally:
        lab.photograph("docs")
        lab.command("docmanager:open", path="test.ipynb")
