"""The commands behind `./run` and `run.cmd` that are the same on every system: lab, test, notebooks, book."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = ROOT / "notebooks"


def lab(extra: list[str]) -> int:
    """Open JupyterLab on chapter 00, for this machine only and with its token on."""
    from jupyterlab.labapp import main as start

    os.chdir(ROOT)
    options = ["--ip=127.0.0.1", "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"]
    options.append(f"--LabApp.app_settings_dir={ROOT / 'scripts' / 'lab'}")  # the docs open rendered
    options.append(f"--LabApp.extra_labextensions_path={ROOT / 'scripts' / 'lab'}")  # links reach sections
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        options.append("--allow-root")
    start([*options, *extra])
    return 0


def test(extra: list[str]) -> int:
    """Run pytest over the tests and, with small training budgets, over every notebook."""
    # One thread each: two test processes beat one process with two threads.
    defaults = {"MALSORI_QUICK": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "pytest", "--nbmake", "--nbmake-timeout=900", "--numprocesses=2"]
    command += ["--dist=worksteal", *extra]  # a file's tests mostly stay together, and share their fixtures
    with empty_folders():
        return subprocess.call(command, cwd=ROOT, env=defaults | dict(os.environ))


@contextmanager
def empty_folders() -> Iterator[None]:
    """Have chapters start as in a fresh clone, and leave the reader's caches, runs and recordings alone."""
    with tempfile.TemporaryDirectory(prefix="malsori-") as folder:
        os.environ["MALSORI_OUTPUT"] = str(Path(folder, "output"))
        os.environ["MALSORI_RECORDINGS"] = str(Path(folder, "recordings"))
        yield


def notebooks(extra: list[str]) -> int:
    """Execute chapters in order, each in a kernel of its own."""
    parser = argparse.ArgumentParser(prog="./run notebooks", description=notebooks.__doc__)
    parser.add_argument("chapters", nargs="*", metavar="NN", help="chapter numbers (default: all)")
    parser.add_argument("--save", action="store_true", help="store the new outputs, of the solutions too")
    args = parser.parse_args(extra)
    if args.save and (os.environ.get("MALSORI_CORPUS") or os.environ.get("MALSORI_QUICK")):
        parser.error("stored outputs come from the defaults: unset MALSORI_CORPUS and MALSORI_QUICK")

    chapters = {path.name[:2]: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}
    wanted = [number.zfill(2) for number in args.chapters] or list(chapters)
    if unknown := [number for number in wanted if number not in chapters]:
        parser.error(f"there is no chapter {unknown[0]}; choose from {' '.join(chapters)}")

    paths = [chapters[number] for number in wanted]
    if not args.save:
        return execute_all(paths, save=False)
    solutions = [NOTEBOOKS / "solutions" / path.name for path in paths]
    with empty_folders():
        return execute_all(paths + [path for path in solutions if path.exists()], save=True)


def execute_all(paths: list[Path], save: bool) -> int:
    from nbclient.exceptions import CellExecutionError

    began = time.monotonic()
    for path in paths:
        name, start = path.relative_to(NOTEBOOKS).as_posix(), time.monotonic()
        try:
            execute(path, save)
        except CellExecutionError as error:
            print(f"{name} failed\n{error}")
            return 1
        print(f"{name:40}{time.monotonic() - start:5.0f} s", flush=True)
    print(f"{'in all':40}{time.monotonic() - began:5.0f} s")
    return 0


def execute(path: Path, save: bool) -> None:
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(path.parent)}}
    # A widget is stored as the static result that it shows beside itself, not as its state.
    NotebookClient(notebook, resources=resources, record_timing=False, store_widget_state=False).execute()
    if save:
        for cell in notebook.cells:
            if cell.cell_type == "code":
                # A stored verdict would give its hint away before the reader has tried.
                is_exercise = "exercise" in cell.metadata.get("tags", [])
                cell.outputs = [] if is_exercise else join_streams(cell.outputs)
        notebook.metadata.pop("widgets", None)
        notebook.metadata.language_info = {"name": "python"}
        nbformat.write(notebook, path)


def join_streams(outputs: list[Any]) -> list[Any]:
    """Join printed pieces, and keep the last drawing of each progress bar. conda-forge's nbclient cannot."""
    joined: list[Any] = []
    for output in outputs:
        if joined and "name" in output and joined[-1].get("name") == output["name"]:
            joined[-1]["text"] += output["text"]
        else:
            joined.append(output)
    for output in joined:
        if output["output_type"] == "stream":
            lines = output["text"].split("\n")
            output["text"] = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
    return joined


def book(extra: list[str]) -> int:
    """Build a static site in build/book from the README, the docs and the notebooks as they are stored."""
    argparse.ArgumentParser(prog="./run book", description=book.__doc__).parse_args(extra)
    site = ROOT / "build" / "book"
    status = build_book(site)
    print("the book has the faults listed above" if status else f"the book is at {site / 'index.html'}")
    return status


def build_book(site: Path) -> int:
    """Replace `site`. A warning, such as a link that leads nowhere, still gives a site, but a status of 1."""
    with tempfile.TemporaryDirectory(prefix="malsori-") as scratch:
        pages = Path(scratch, "pages")
        options = ["-q", "-W", "--keep-going", "-c", ROOT / "scripts" / "book", "-d", Path(scratch, "trees")]
        status = subprocess.call([sys.executable, "-m", "sphinx", *map(str, [*options, ROOT, pages])])
        if (pages / "index.html").exists():
            shutil.rmtree(site, ignore_errors=True)
            shutil.copytree(pages, site, dirs_exist_ok=True)
    return status


if __name__ == "__main__":
    name, *rest = sys.argv[1:] or ["lab"]
    sys.exit({"lab": lab, "test": test, "notebooks": notebooks, "book": book}[name](rest))
