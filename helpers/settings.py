"""Defaults for the settings cell of each chapter, and where the course keeps its files."""

import os
from pathlib import Path

from helpers.files import PathLike

__all__ = ["PRACTICE_CORPUS", "QUICK", "ROOT", "default_corpus", "output_dir", "recordings_dir", "short_path"]

PACKAGE = Path(__file__).resolve().parent
_BUNDLE = PACKAGE / "course" / "files"  # only a wheel has it

ORIGINALS = _BUNDLE if _BUNDLE.is_dir() else PACKAGE.parent
"""The chapters, docs and data that came with this package. Nothing is written there in an installed one."""


def _find_course() -> Path:
    """A checkout is its own course. An installed package serves the one that it is run in."""
    if ORIGINALS != _BUNDLE:
        return ORIGINALS
    here = Path.cwd().resolve()
    for folder in (here, *here.parents):  # a notebook runs in notebooks/, or in notebooks/solutions/
        if (folder / "notebooks").is_dir() and (folder / "data" / "sentences.tsv").is_file():
            return folder
    return here


ROOT = _find_course()
"""The course's folder, which holds `notebooks` and `data`."""

DATA = (ROOT if (ROOT / "data" / "practice" / "transcript.txt").is_file() else ORIGINALS) / "data"
PRACTICE_CORPUS = DATA / "practice"
"""The folder of the synthetic corpus that comes with the course."""

QUICK = os.environ.get("MALSORI_QUICK", "") not in ("", "0")
"""True when training budgets should shrink to a smoke test."""


def practice_corpus(language: str) -> Path:
    return PRACTICE_CORPUS.with_name("practice_en") if language == "en" else PRACTICE_CORPUS


def demo_voice(language: str) -> Path:
    return ORIGINALS / "data" / "voices" / language


def default_corpus(language: str = "ko") -> Path:
    """The corpus that MALSORI_CORPUS names, else the practice corpus of the language."""
    named = os.environ.get("MALSORI_CORPUS")
    if not named:
        return practice_corpus(language)
    path = Path(named).expanduser()
    # Notebooks run in their own folder, while the variable is usually typed in the course's.
    return (path if path.exists() else ROOT / path).resolve()


def output_dir(*parts: str) -> Path:
    """A folder for caches and runs: under MALSORI_OUTPUT, else under the course's `output`."""
    path = _home("output").joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def recordings_dir(language: str = "ko") -> Path:
    """The folder for the reader's own voice: MALSORI_RECORDINGS, else the course's `recordings`.

    It is apart from `output`, since a cache can be made again and a recording cannot.
    It need not exist yet. Another language than Korean has its own, such as `recordings-en`.
    """
    home = _home("recordings")
    return home if language == "ko" else home.with_name(f"{home.name}-{language}")


def short_path(path: PathLike) -> str:
    """A path for printing: from the course's folder, or from `output`, `recordings` or `helpers`."""
    path = Path(path).expanduser().absolute()
    names = {_home("output"): "output", _home("recordings"): "recordings", PACKAGE: "helpers", ROOT: ""}
    for folder, name in names.items():
        if path.is_relative_to(folder):
            return Path(name, path.relative_to(folder)).as_posix()
    return str(path)


def _home(name: str) -> Path:
    # A relative setting starts from the course's folder, so that notebooks and the terminal agree on it.
    return ROOT / Path(os.environ.get(f"MALSORI_{name.upper()}") or name).expanduser()
