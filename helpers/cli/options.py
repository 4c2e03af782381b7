"""The arguments that several commands share, and their meaning."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from helpers import settings
from helpers.corpus.records import Corpus
from helpers.hparams import Hparams

Commands = Any  # what `add_subparsers` returns; argparse gives its class no public name


def setting(text: str) -> tuple[str, Any]:
    """NAME=VALUE, where the value is JSON (2, 1e-3, true, null) or else plain text."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(
            {"True": "true", "False": "false", "None": "null", "none": "null"}.get(value, value)
        )
    except ValueError:
        return name, value


SHARED: dict[str, dict[str, Any]] = {
    "corpus": {
        "nargs": "?",
        "type": Path,
        "metavar": "CORPUS",
        "help": "a folder or a transcript file (default: the practice corpus)",
    },
    "run": {"metavar": "RUN", "help": "a folder made by malsori train"},
    "--corpus": {"metavar": "CORPUS", "help": "what the voice learned from, if the cache lacks its clips"},
    "--cache": {"metavar": "DIR", "help": "the feature cache (default: output/cache)"},
    "--language": {"choices": ["ko", "en"], "help": "default: that of the corpus's script"},
    "--text-column": {"metavar": "C", "help": "the transcript's text: a heading, or a number from 1"},
    "--vocoder": {"choices": ["learned", "griffin-lim"], "help": "default: the run's, or the model's, own"},
    "--json": {"action": "store_true", "help": "print JSON"},
    "--limit": {"type": int, "metavar": "N", "help": "use only the first N usable clips"},
    "--device": {"metavar": "D", "help": "cpu, cuda or mps (default: cuda if there is one, else cpu)"},
    "--set": {
        "type": setting,
        "nargs": "+",
        "action": "extend",
        "default": [],
        "metavar": "NAME=VALUE",
        "help": "change fields of Hparams",
    },
}
READING_A_CORPUS = ("corpus", "--text-column", "--set", "--language")


def add_command(
    commands: Commands, function: Callable[[argparse.Namespace], None], description: str, *shared: str
) -> argparse.ArgumentParser:
    """A command with the name of `function`, and with these of the SHARED arguments."""
    # Without abbreviations, a flag added later cannot break a script that shortened an old one.
    command = commands.add_parser(
        function.__name__, help=description, description=description, allow_abbrev=False
    )
    command.set_defaults(function=function)
    for name in shared:
        command.add_argument(name, **SHARED[name])
    return command


def changed_settings(args: argparse.Namespace) -> dict[str, Any]:
    return dict(args.set) | ({"language": args.language} if args.language else {})


def corpus_and_settings(args: argparse.Namespace) -> tuple[Corpus, Hparams]:
    from helpers.corpus.reading.reader import read_corpus

    hparams = Hparams().replace(**(changes := changed_settings(args)))  # a bad setting is refused first
    corpus = read_corpus(args.corpus or settings.practice_corpus(hparams.language), args.text_column)
    return corpus, hparams.replace(language=changes.get("language", corpus.language))
