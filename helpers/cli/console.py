"""What the commands read from a terminal and write to it."""

import json
import math
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from helpers import settings
from helpers.corpus.checking.terminal import printable
from helpers.errors import InputError
from helpers.text_files import MAX_LINE_BYTES, UNREADABLE, decode, is_damaged


def standard_input() -> str:
    if len(data := sys.stdin.buffer.read(MAX_LINE_BYTES + 1)) > MAX_LINE_BYTES:
        raise InputError(
            f"standard input has over {MAX_LINE_BYTES:,} bytes; give malsori read a file instead"
        )
    if is_damaged(text := decode(data)):
        raise InputError(f"standard input {UNREADABLE}")
    return text


def tell(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def complain(message: object) -> None:
    print("malsori:", printable(" ".join(str(message).splitlines())), file=sys.stderr)


def command_line(*words: object) -> str:
    """A `malsori` command to paste into this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    # The course's own environment is not on the shell's path.
    through_script = Path(sys.prefix).resolve() == (settings.ROOT / ".environment").resolve()
    script = [".\\run" if os.name == "nt" else "./run"] if through_script else []
    return join([*script, "malsori", *map(str, words)])


def as_json(values: dict[str, Any]) -> str:
    """Strict JSON, which has null where Python has NaN."""
    finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in values.items()}
    text = json.dumps(finite, ensure_ascii=False, indent=2)
    # JSON allows these control characters as they are, and some terminals obey them.
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)
