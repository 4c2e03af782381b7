"""From a command line to an exit status: parse it, run the command, and put any error in one line."""

import argparse
import io
import re
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from helpers.cli import corpus_commands, speaking_commands, voice_commands
from helpers.cli.console import complain
from helpers.cli.options import add_command
from helpers.errors import InputError

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see {self.prog} --help)")
        self.exit(WRONG_USAGE)


def build_parser() -> Parser:
    parser = Parser(prog="malsori", description="Check a speech corpus, train a voice, and hear it.")
    parser.add_argument("--version", action="version", version=f"malsori {version('malsori')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (corpus_commands, voice_commands, speaking_commands):
        group.add_commands(commands)
    command = add_command(commands, init, "copy the course's notebooks and data into a folder")
    command.add_argument("directory", metavar="DIR")
    return parser


def init(args: argparse.Namespace) -> None:
    from helpers.course import init_course

    print(f"The course is in {init_course(args.directory)}. There, run: jupyter lab notebooks")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    args, rest = parser.parse_known_args(argv)
    # Before Python 3.12.7, argparse loses an optional TEXT or SCRIPT that comes after a flag.
    for name in ("text", "script"):
        if getattr(args, name, "") is None and len(rest) == 1 and not rest[0].startswith("--"):
            setattr(args, name, rest.pop())
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a locale's own encoding may have no Hangul
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parse(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            args.function(args)
    except (InputError, OSError) as error:
        complain(error)
        return FAILED
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not re.search("out of memory|allocate memory", str(error)):
            raise
        complain(
            "out of memory; try --micro-batches 2, a smaller batch (--set batch_size=8) or shorter clips"
        )
        return FAILED
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    return 0
