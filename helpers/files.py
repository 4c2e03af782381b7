"""Writing files so that an interrupt never leaves half of one, and an output never replaces an input."""

import json
import os
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from helpers.errors import InputError

__all__: list[str] = []

PathLike = str | os.PathLike[str]

_PARTIALS = f".*.{'[0-9a-f]' * 8}.partial"


@contextmanager
def atomic_write(path: Path, durable: bool = False, keep_as: Path | None = None) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole.

    `durable` waits for the disk, so that the file also survives a power cut. With `keep_as`, the file
    that was at `path` moves there.
    """
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with ExitStack() as until_renamed:
            with partial.open("wb") as file:
                with suppress(OSError):  # some network drives have no locks, and then nothing is swept
                    until_renamed.enter_context(_in_use(partial))
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if keep_as is not None and path.exists():
                _replace(path, keep_as)
            _replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def remove_abandoned(folder: Path) -> None:
    """Remove the partial files that killed writers left in `folder`. A living writer's stay."""
    for partial in folder.glob(_PARTIALS):
        with suppress(OSError), _in_use(partial):
            partial.unlink()


@contextmanager
def _in_use(partial: Path) -> Iterator[None]:
    """Lock `partial` until the block or the process ends. Raises OSError if another has locked it."""
    if sys.platform == "win32":  # there, a file that is open cannot be removed anyway
        yield
    else:
        import fcntl

        with partial.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield


def check_not_input(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of `inputs` under any name: another spelling, or a link."""
    for given in inputs:
        if out.exists() and given.exists() and out.samefile(given):
            raise InputError(f"cannot write {out}: it is the input {given.name}; choose another name")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Within the block, a full disk or a lack of permission is one line that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _replace(source: Path, target: Path) -> None:
    # Windows cannot replace a file that is open, and a reader or a virus scanner may have it for a moment.
    for pause in (0.05, 0.2, 0.5, 1.0, 2.0) if os.name == "nt" else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_json(path: Path, value: Any) -> None:
    """Store `value` as UTF-8 JSON, atomically."""
    with atomic_write(path) as file:
        # A file name that is not valid Unicode becomes a JSON escape, and so reads back unchanged.
        file.write(json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace"))


@contextmanager
def locked(path: Path, busy: str, seconds: float = 0) -> Iterator[None]:
    """Hold the lock file `path`, or after `seconds` say `busy`. The system frees it if this process dies."""
    import filelock  # slow to import, and the command line's help has no need of it

    try:
        lock = filelock.FileLock(path).acquire(timeout=seconds)
    except filelock.Timeout:
        raise InputError(busy) from None
    with lock:
        yield
