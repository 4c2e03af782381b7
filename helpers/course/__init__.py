"""`malsori init`: a copy of the course to work in, taken from the installed package."""

from pathlib import Path

from helpers import settings
from helpers.course.contents import course_files
from helpers.errors import InputError
from helpers.files import PathLike, atomic_write

__all__ = ["init_course"]


def init_course(directory: PathLike) -> Path:
    """Copy the chapters, solutions, docs and data into `directory`, and return its full path.

    A file that is already there is left as it is, so a second call only brings back what is missing.
    """
    folder = Path(directory).expanduser().resolve()
    names = course_files(settings.ORIGINALS)
    if settings.PACKAGE.parent == settings.ORIGINALS:
        # Python would import a folder named helpers in place of an editable install, though not of a wheel.
        names = [name for name in names if name.parts[0] != "helpers"]
    _check(folder, names)
    try:
        for name in names:
            if not (folder / name).exists() and not (folder / name).is_symlink():
                with atomic_write(folder / name) as file:
                    file.write((settings.ORIGINALS / name).read_bytes())
    except OSError as error:
        raise InputError(f"cannot copy the course into {folder}: {error.strerror or error}") from error
    return folder


def _check(folder: Path, names: list[Path]) -> None:
    """Refuse before anything is written."""
    if not any(name.suffix == ".ipynb" for name in names):
        raise InputError("this copy of malsori came without its chapters; install it again")
    if folder.is_relative_to(settings.PACKAGE):
        raise InputError(f"{folder} is inside the malsori package; choose a folder of your own")
    for needed in sorted({parent for name in names for parent in (folder / name).parents}):
        if needed.exists() and not needed.is_dir():
            raise InputError(f"{needed} is a file where the course needs a folder; choose another place")
