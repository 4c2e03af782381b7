"""The wheel, `init_course`, and where an installed package keeps a reader's files."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from helpers import settings
from helpers.course import init_course
from helpers.course.contents import course_files
from helpers.errors import InputError
from helpers.settings import ROOT

PLACES = """
import json
from helpers import settings as s
print(json.dumps([str(path) for path in (s.PRACTICE_CORPUS, s.output_dir("cache"), s.recordings_dir())]))
"""


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def build(kind, source, out):
    code = f"import sys, setuptools.build_meta as backend; backend.build_{kind}(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, out], cwd=source, check=True, stdout=subprocess.DEVNULL)
    return next(out.iterdir())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An unpacked wheel, built by way of a source archive from a checkout that someone has worked in."""
    work = tmp_path_factory.mktemp("package")
    source = init_course(work / "source")
    shutil.copy(ROOT / "pyproject.toml", source)
    for name in ("helpers", "scripts"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("recordings/private.wav", "data/kss/private.wav", "notebooks/private.ipynb"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).touch()
    with tarfile.open(build("sdist", source, work / "sdist")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none
        archive.extractall(work / "unpacked")
    with zipfile.ZipFile(build("wheel", next((work / "unpacked").iterdir()), work / "wheel")) as wheel:
        wheel.extractall(work / "site")
    return work / "site"


def installed(site, folder, code):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MALSORI_")}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=folder, env=variables | {"PYTHONPATH": str(site)})


def places(site, folder):
    return [Path(path) for path in json.loads(installed(site, folder, PLACES))]


def test_the_wheel_holds_all_of_the_helpers_and_nothing_of_the_readers(site):
    shipped = (".py", ".pyi", ".md", ".js", ".css", ".typed", ".pt")
    wanted = {name for name in files(ROOT / "helpers") if name.suffix in shipped}
    assert wanted <= files(site / "helpers")
    assert [name for name in files(site) if name.stem == "private"] == []


def test_an_installed_package_works_in_the_readers_course_and_never_in_itself(site, tmp_path):
    before, course = files(site), tmp_path.resolve() / "내 문서" / "말 소리"
    installed(site, tmp_path, f"from helpers.course import init_course; init_course({str(course)!a})")
    assert files(course) == set(course_files(ROOT))
    for folder in ("", "notebooks/solutions"):
        expected = [course / "data" / "practice", course / "output" / "cache", course / "recordings"]
        assert places(site, course / folder) == expected
    assert installed(site, course, "import helpers; print(helpers.Hparams.__name__)").strip() == b"Hparams"
    assert files(site) == before and not list(site.rglob("output"))


def test_outside_any_course_it_uses_its_own_corpus_and_the_working_folder(site, tmp_path):
    corpus, cache, recordings = places(site, tmp_path)
    assert corpus.is_relative_to(site) and files(corpus) == files(settings.PRACTICE_CORPUS)
    assert [cache, recordings] == [tmp_path / "output" / "cache", tmp_path / "recordings"]


def test_every_link_in_a_readers_copy_leads_somewhere():
    names = course_files(ROOT)
    shipped = {ROOT / each for name in names for each in (name, *name.parents)}
    missing = [
        (name.as_posix(), target)
        for name in names
        if name.suffix in (".md", ".ipynb")
        for target in re.findall(r"\]\(([\w./-]*[./][\w./-]+)[#)]", (ROOT / name).read_text(encoding="utf-8"))
        if (ROOT / name.parent / target).resolve() not in shipped
    ]
    assert missing == []


def test_a_second_init_keeps_the_readers_work_and_restores_what_is_missing(tmp_path):
    course = init_course(tmp_path / "course")
    edited, deleted = course / "notebooks/01_audio.ipynb", course / "notebooks/02_text.ipynb"
    edited.write_text("mine", encoding="utf-8")
    deleted.unlink()
    assert init_course(course) == course
    assert edited.read_text(encoding="utf-8") == "mine"
    assert deleted.read_bytes() == (ROOT / "notebooks/02_text.ipynb").read_bytes()


def test_a_copy_made_from_a_checkout_does_not_hide_the_package(tmp_path):
    command = [sys.executable, "-c", "from helpers import Hparams"]
    assert subprocess.call(command, cwd=init_course(tmp_path / "course")) == 0


@pytest.mark.parametrize("name", ["course", "course/notebooks"])
def test_a_file_in_the_way_is_refused_before_anything_is_copied(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="is a file"):
        init_course(tmp_path / "course")
    assert files(tmp_path) == {Path(name)}


def test_recordings_can_be_moved_and_print_the_same_wherever_they_are(tmp_path, monkeypatch):
    monkeypatch.setenv("MALSORI_RECORDINGS", str(tmp_path / "voice"))
    assert settings.recordings_dir() == tmp_path / "voice" and not (tmp_path / "voice").exists()
    assert settings.short_path(tmp_path / "voice" / "a.wav") == "recordings/a.wav"
    monkeypatch.setenv("MALSORI_RECORDINGS", "elsewhere")
    monkeypatch.chdir(tmp_path)
    assert settings.recordings_dir() == ROOT / "elsewhere"
