"""The commands that come before training: check, cut and prepare."""

import argparse
from pathlib import Path

from helpers.cli.console import as_json, command_line, tell
from helpers.cli.options import READING_A_CORPUS, Commands, add_command, corpus_and_settings
from helpers.errors import InputError


def add_commands(commands: Commands) -> None:
    add = add_command(
        commands, check, "report whether a corpus will train", *READING_A_CORPUS, "--json"
    ).add_argument
    add("--listen", action="store_true", help="have Whisper compare the clips with their texts")
    add("--asr", metavar="MODEL", help="for --listen (default: openai/whisper-small, 1 GB)")
    add("--limit", type=int, metavar="N", help="for --listen: hear N clips, spread evenly")

    add = add_command(commands, cut, "cut one long recording into a corpus").add_argument
    add("recording", metavar="RECORDING", help="sound or video, of up to three hours")
    add(
        "script",
        nargs="?",
        metavar="SCRIPT",
        help="plain text, SRT, VTT or Audacity's labels (default: Whisper writes the texts)",
    )
    add(
        "--out",
        required=True,
        metavar="CORPUS",
        help="a new or empty folder, or an earlier cut of this recording",
    )
    add("--language", choices=["ko", "en"], help="default: that of the script, or of the speech")
    add(
        "--asr",
        metavar="MODEL",
        help="default: openai/whisper-base for plain text, and whisper-small with no script",
    )

    add = add_command(
        commands, prepare, "cache a corpus's features", *READING_A_CORPUS, "--limit"
    ).add_argument
    add("--out", required=True, metavar="DIR", help="the cache folder")


def check(args: argparse.Namespace) -> None:
    from helpers.corpus.checking.check import check_corpus

    if not args.listen and (args.asr is not None or args.limit is not None):
        raise InputError("--asr and --limit go with --listen")
    report = check_corpus(*corpus_and_settings(args))
    if args.listen:
        from helpers.corpus.checking.proofreading import listen_to_corpus

        report = listen_to_corpus(report, args.asr, args.limit)
    print(as_json(report.to_dict()) if args.json else report)
    if not report.clips:
        raise InputError("no clip of the corpus is usable; the report gives each one's reason")


def cut(args: argparse.Namespace) -> None:
    from helpers.corpus.cutting.cut import cut_recording

    print(cut_recording(args.recording, args.script, out=args.out, language=args.language, asr=args.asr))
    run = Path("output", "runs", Path(args.out).expanduser().resolve().name)
    tell(f"Next: {command_line('train', Path(args.out).expanduser(), '--out', run)}")


def prepare(args: argparse.Namespace) -> None:
    from helpers.datasets.cache.prepare import preprocess

    corpus, hparams = corpus_and_settings(args)
    preprocess(corpus, args.out, hparams, args.limit)
