"""Rules that hold for the project as a whole."""

import json
import re
import subprocess
import sys
import tomllib
from importlib import import_module

import pytest

from helpers.settings import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize(
    "package", ["", ".audio", ".text", ".datasets", ".models", ".training", ".voice", ".show", ".exercises"]
)
def test_every_public_name_exists_and_is_in_the_docs(package):
    module = import_module(f"helpers{package}")
    docs = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md") if path.stem != "api"
    )
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", docs, re.DOTALL))  # "share" is also an English word
    documented = set(re.findall(r"\w+", code))
    assert [name for name in module.__all__ if not hasattr(module, name) or name not in documented] == []


def test_importing_helpers_and_building_the_command_line_need_no_torch():
    code = "import sys, helpers.cli; helpers.cli.build_parser(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_conda_and_pip_ask_for_the_same_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pip = dict(
        each.split(">=") for each in project["dependencies"] + project["optional-dependencies"]["test"]
    )
    conda = re.findall(r"- (\S+)>=(\S+)", (ROOT / "environment.yml").read_text(encoding="utf-8"))
    renamed = {
        "pytorch": "torch",
        "matplotlib-base": "matplotlib",
        "python-graphviz": "graphviz",
        "pysoundfile": "soundfile",
        "soxr-python": "soxr",
    }
    assert conda and {renamed.get(name, name): version for name, version in conda}.items() <= pip.items()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_stored_chapter_reads_well_unexecuted(path):
    text = path.read_text(encoding="utf-8")
    code = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert path.stat().st_size < 1_000_000
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [
        output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"
    ]
    assert not re.search(r"(?<![\w+/])/(home|Users|root|tmp|work|opt)/|sys\.path", text)


@pytest.mark.parametrize(
    "path",
    [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *NOTEBOOKS],
    ids=lambda path: path.name,
)
def test_links_within_the_project_lead_somewhere(path):
    targets = re.findall(
        r"\]\(((?!https?:)[\w./-]+\.(?:md|ipynb|py|png))[#)]", path.read_text(encoding="utf-8")
    )
    assert [target for target in targets if not (path.parent / target).exists()] == []
