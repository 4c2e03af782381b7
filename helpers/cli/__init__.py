"""The `malsori` command. A command imports the helpers only when it runs, so that --help needs no torch."""

from helpers.cli.program import build_parser, main

__all__ = ["build_parser", "main"]
