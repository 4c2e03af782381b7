"""Write this environment's versions into the two lists that `./run` installs from.

Run it in a conda environment that has passed the tests, with uv on PATH:

    ./run python scripts/pin_versions.py
"""

import json
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADER = "# The tested versions, for {installer}. scripts/pin_versions.py writes this file.\n"
NOT_LISTED = {"malsori", "resemblyzer"}  # ./run installs these two in ways of their own
SOUND_LIBRARIES = {"ffmpeg", "libsndfile"}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def python_versions(installer: str | None = None) -> list[str]:
    """name==version for each Python package here, or for those that one installer put here."""
    found = (
        each for each in distributions() if installer in (None, (each.read_text("INSTALLER") or "").strip())
    )
    versions = {canonical(each.name): each.version for each in found}
    return [f"{name}=={versions[name]}" for name in sorted(versions.keys() - NOT_LISTED)]


def conda_versions() -> list[str]:
    """What we ask for, and every other Python package. System libraries differ by platform, so stay free."""
    asked = re.findall(r"(?m)^  - ([\w-]+)", (ROOT / "environment.yml").read_text(encoding="utf-8"))
    records = [json.loads(path.read_bytes()) for path in Path(sys.prefix, "conda-meta").glob("*.json")]
    return sorted(
        f"{record['name']}=={record['version']}"
        for record in records
        if record["name"] in {*asked, *SOUND_LIBRARIES}
        or any("site-packages/" in file for file in record["files"])
    )


def write_conda_list(path: Path) -> None:
    lines = ["name: malsori", "channels:", "  - conda-forge", "  - nodefaults", "dependencies:"]
    lines += [f"  - {each}" for each in [*conda_versions(), "pip:"]]
    lines += [f"      - {each}" for each in ["-e .", *python_versions("pip")]]
    path.write_text(HEADER.format(installer="conda") + "\n".join(lines) + "\n", encoding="utf-8")


def write_pip_list(path: Path) -> None:
    """For every platform and Python. uv keeps a version that it finds in the file, wherever that one fits."""
    path.write_text("\n".join(python_versions()), encoding="utf-8")
    options = [
        "--extra=test",
        "--universal",
        "--python-version=3.11",
        "--no-header",
        "--no-annotate",
        "--quiet",
    ]
    subprocess.run(["uv", "pip", "compile", "pyproject.toml", *options, "-o", path], cwd=ROOT, check=True)
    path.write_text(HEADER.format(installer="pip") + path.read_text(encoding="utf-8"), encoding="utf-8")


if __name__ == "__main__":
    write_conda_list(ROOT / "environment-tested.yml")
    write_pip_list(ROOT / "constraints.txt")
