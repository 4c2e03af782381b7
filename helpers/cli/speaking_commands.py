"""The commands that take a text: say, read and pronounce."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from helpers.cli.console import complain, standard_input
from helpers.cli.options import Commands, add_command, changed_settings
from helpers.errors import InputError

if TYPE_CHECKING:
    from helpers.voice.speaking import Voice

LOADING_A_VOICE = ("run", "--device", "--vocoder", "--set")


def add_commands(commands: Commands) -> None:
    command = add_command(commands, say, "speak a text, or each line of a file", *LOADING_A_VOICE)
    command.add_argument("text", nargs="?", metavar="TEXT", help="or - for standard input")
    command.add_argument(
        "--file", metavar="SENTENCES.txt", help="write 0001.wav, 0002.wav, ... one for each line"
    )
    command.add_argument("-o", "--out", required=True, help="a sound file; with --file, a folder")
    add_controls(command)

    command = add_command(commands, read, "read an article or a book into one sound file", *LOADING_A_VOICE)
    command.add_argument("article", metavar="ARTICLE", help="plain text or Markdown, or - for standard input")
    command.add_argument("-o", "--out", required=True, metavar="FILE", help=".mp3, .ogg, .flac or .wav")
    add_controls(command)

    command = add_command(commands, pronounce, "print a text as a voice is given it", "--set")
    command.add_argument("text", nargs="?", metavar="TEXT", help="default: each line of standard input")
    command.add_argument("--language", choices=["ko", "en"], help="default: English until the first Hangul")


def add_controls(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--speaker", metavar="NAME", help="for a voice with several (default: the first)")
    add("--seed", type=int, default=0, metavar="S")
    add("--speed", type=float, default=1.0, metavar="X", help="for a duration model: 2 is twice as fast")
    add("--pitch", type=float, default=0.0, metavar="SEMITONES", help="for a duration model")


def controls(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("seed", "speed", "pitch", "speaker")}


def load_voice(args: argparse.Namespace) -> "Voice":
    from helpers.voice.speaking import Voice

    voice, changes = Voice.load(args.run, device=args.device, vocoder=args.vocoder), dict(args.set)
    if "replacements" in changes:  # added to those that the voice was saved with
        added = voice.hparams.replace(replacements=changes["replacements"]).replacements
        changes["replacements"] = dict(voice.hparams.replacements + added)
    return voice.with_settings(**changes)


def say(args: argparse.Namespace) -> None:
    if (args.text is None) == (args.file is None):
        raise InputError("give either TEXT or --file")
    voice = load_voice(args)
    if args.file is None:
        voice.say(standard_input() if args.text == "-" else args.text, out=args.out, **controls(args))
    else:
        voice.say_file(args.file, args.out, **controls(args))


def read(args: argparse.Namespace) -> None:
    for skipped in load_voice(args).read(args.article, args.out, **controls(args)):
        complain(f"left out: {skipped}")


def pronounce(args: argparse.Namespace) -> None:
    from helpers.text.filtering import pronounced_lines
    from helpers.text_files import decoded_lines

    lines = decoded_lines(sys.stdin.buffer) if args.text in (None, "-") else args.text.splitlines()
    for line in pronounced_lines(lines, changed_settings(args)):
        print(line, flush=True)
