"""./run, with a stand-in for the installer, in a folder whose name has Hangul and spaces."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from helpers.settings import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows uses run.cmd")

LISTS = ("environment.yml", "environment-tested.yml", "constraints.txt", "pyproject.toml")
INSTALLER = """#!/bin/sh
echo "$7" >> installs.log
mkdir -p "$5/bin" && printf '#!/bin/sh\\necho "python $*"\\n' > "$5/bin/python" && chmod +x "$5/bin/python"
[ ! -e break ] && [ ! -e "break-$7" ]
"""


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "내 문서" / "말 소리"
    folder.mkdir(parents=True)
    for name in ("run", *LISTS):
        shutil.copy(ROOT / name, folder)
    (folder.parent / "micromamba").write_text(INSTALLER, encoding="utf-8")
    (folder.parent / "micromamba").chmod(0o755)
    return folder


def run(course, *arguments, **variables):
    path = f"{course.parent}{os.pathsep}{os.defpath}"
    environment = {"PATH": path, "LC_ALL": "C", "MALSORI_INSTALLER": "micromamba", **variables}
    return subprocess.run(
        [course / "run", *arguments],
        cwd=course.parent,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )


def attempts(course):
    return (course / "installs.log").read_text(encoding="utf-8").splitlines()


def installs(course):
    return len(attempts(course))


def test_it_installs_once_and_passes_arguments_whole(course):
    assert run(course, "python", "가  나").stdout == "python 가  나\n"
    assert run(course, "test", "-x").stdout.endswith("scripts/course.py test -x\n")
    assert installs(course) == 1


@pytest.mark.parametrize("name", LISTS)
def test_a_changed_dependency_list_is_picked_up(course, name):
    run(course, "true")
    (course / name).write_text("changed", encoding="utf-8")
    assert run(course, "true").returncode == 0 and installs(course) == 2


def test_it_installs_the_tested_versions_unless_asked_for_the_newest(course):
    run(course, "true")
    run(course, "true", MALSORI_VERSIONS="newest")
    assert attempts(course) == ["environment-tested.yml", "environment.yml"]
    assert "use tested or newest" in run(course, "true", MALSORI_VERSIONS="latest").stderr
    assert installs(course) == 2


def test_a_machine_that_cannot_have_the_tested_versions_gets_others_and_is_told(course):
    (course / "break-environment-tested.yml").touch()
    assert run(course, "true", MALSORI_VERSIONS="tested").returncode == 1
    result = run(course, "true")
    assert result.returncode == 0 and "tested versions did not install" in result.stderr
    assert attempts(course)[1:] == ["environment-tested.yml", "environment.yml"]


@pytest.mark.parametrize(("versions", "constrained"), [("", True), ("newest", False)])
def test_pip_is_held_to_the_tested_versions_too(course, versions, constrained):
    python = """#!/bin/sh
    [ "$2" = venv ] && mkdir -p "$3/bin" && cp "$0" "$3/bin/python"
    [ "$2" != pip ] || echo "$*" >> installs.log
    """
    (course.parent / "python3").write_text(python, encoding="utf-8")
    (course.parent / "python3").chmod(0o755)
    assert run(course, "true", MALSORI_INSTALLER="pip", MALSORI_VERSIONS=versions).returncode == 0
    assert ("constraints.txt" in attempts(course)[0]) == constrained


def test_a_changed_lint_rule_is_no_reason_to_install(course):
    run(course, "true")
    with (course / "pyproject.toml").open("a", encoding="utf-8") as file:
        file.write("strict = true\n")
    assert run(course, "true").returncode == 0 and installs(course) == 1


def test_a_moved_folder_is_set_up_again(course):
    run(course, "true")
    moved = course.rename(course.with_name("새 이름"))
    assert run(moved, "true").returncode == 0 and installs(moved) == 2


def test_a_broken_install_is_repaired(course):
    (course / "break").touch()
    failed = run(course, "python")
    assert failed.returncode == 1 and "install failed" in failed.stderr
    (course / "break").unlink()
    assert run(course, "python").stdout == "python \n" and attempts(course)[-1] == "environment-tested.yml"


def test_a_folder_of_other_files_is_never_emptied(course):
    refused = run(course, "true", MALSORI_ENV=str(course.parent))
    assert refused.returncode == 1 and "did not put there" in refused.stderr
    assert (course / "run").exists()


@pytest.mark.parametrize("installer", ["pip", ""])
def test_an_intel_mac_is_told_that_pip_cannot_work(course, installer):
    for name, does in {"uname": "echo Darwin x86_64", "python3": "touch tried-pip"}.items():
        (course.parent / name).write_text(f"#!/bin/sh\n{does}\n", encoding="utf-8")
        (course.parent / name).chmod(0o755)
    (course / "break").touch()  # with no installer named, pip comes after a conda that fails
    refused = run(course, "true", MALSORI_INSTALLER=installer)
    assert refused.returncode == 1 and "Intel Mac" in refused.stderr.splitlines()[-1]
    assert not (course / "tried-pip").exists()
    (course / "break").unlink()
    assert run(course, "true").returncode == 0


@pytest.mark.parametrize(("platform", "status"), [("win-amd64", 0), ("win-arm64", 1), ("win32", 1)])
def test_run_cmd_takes_only_a_python_that_torch_is_built_for(platform, status):
    check = re.search('set "CHECK=(.*)"', (ROOT / "run.cmd").read_text(encoding="utf-8"))[1]
    code = f"import sysconfig; sysconfig.get_platform = lambda: {platform!r}; {check}"
    assert subprocess.call([sys.executable, "-c", code]) == status
