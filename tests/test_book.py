"""The API reference, and the stored outputs that the book shows. The site is in browser/test_book.py."""

import pkgutil
import runpy
from importlib import import_module

import helpers
from helpers.settings import ROOT

API = runpy.run_path(str(ROOT / "scripts" / "api_reference.py"))
COURSE = runpy.run_path(str(ROOT / "scripts" / "course.py"))


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_api_reference_is_current():
    assert read(API["PAGE"]) == API["reference"](), "run: ./run python scripts/api_reference.py"


def test_the_api_reference_leaves_out_no_public_name():
    modules = [
        f"helpers.{each.name}" for each in pkgutil.iter_modules(helpers.__path__) if each.name != "cli"
    ]
    names = [name for module in modules for name in getattr(import_module(module), "__all__", ())]
    page = API["reference"]()
    assert [name for name in names if f"**`{name}`**" not in page] == []


def test_a_stored_progress_bar_keeps_only_its_last_drawing():
    def printed(text, name="stdout"):
        return {"output_type": "stream", "name": name, "text": text}

    picture = {"output_type": "display_data"}
    outputs = [printed("a\r\n\r 1%"), printed("\r100%\n"), picture, printed("b"), printed("c", "stderr")]
    expected = [printed("a\n100%\n"), picture, printed("b"), printed("c", "stderr")]
    assert COURSE["join_streams"](outputs) == expected
