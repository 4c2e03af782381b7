"""The `malsori` command. It parses arguments and calls the helpers, which it imports only when needed."""

import argparse
import io
import json
import math
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, cast

from helpers import settings
from helpers.errors import InputError
from helpers.hparams import Hparams

__all__ = ["main"]

INTERRUPTED = 130


def changed_settings(args: argparse.Namespace) -> dict[str, Any]:
    return dict(args.set) | ({"language": args.language} if args.language else {})


def corpus_and_settings(args: argparse.Namespace) -> tuple[Any, Hparams]:
    from helpers.corpus.reading.reader import read_corpus

    hparams = Hparams().replace(**(changes := changed_settings(args)))  # a bad setting is refused first
    corpus = read_corpus(args.corpus or settings.practice_corpus(hparams.language), args.text_column)
    return corpus, hparams.replace(language=changes.get("language", corpus.language))


def check(args: argparse.Namespace) -> int:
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
    return 0


def cut(args: argparse.Namespace) -> int:
    from helpers.corpus.cutting.cut import cut_recording

    print(cut_recording(args.recording, args.script, out=args.out, language=args.language, asr=args.asr))
    return 0


def prepare(args: argparse.Namespace) -> int:
    from helpers.datasets.cache.prepare import preprocess

    corpus, hparams = corpus_and_settings(args)
    preprocess(corpus, args.out, hparams, args.limit)
    return 0


def train(args: argparse.Namespace) -> int:
    from helpers.training.callbacks import PrintProgress
    from helpers.training.operator import Operator
    from helpers.training.strategy.processes import is_rank_zero
    from helpers.voice.train import train_voice

    class Report(PrintProgress):
        stop_reason: str | None = None

        def on_fit_begin(self, operator: Operator) -> None:
            start = f"resuming from step {operator.progress.step}" if operator.progress.step else "training"
            start += f" on {operator.device}"
            start += f", in {count} processes" if (count := operator.strategy.world_size) > 1 else ""
            if speakers := cast(Hparams, operator.model.hparams).speakers:
                start += f", with the speaker{'s' * (len(speakers) > 1)} {', '.join(speakers)}"
            print(f"{start}; Ctrl-C saves, and the same command carries on", flush=True)

        def on_fit_end(self, operator: Operator) -> None:
            self.stop_reason = operator.stop_reason

    names = "minutes steps seed init preset limit cache device precision micro_batches tensorboard speaker"
    names += " vocoder"
    options = {name: getattr(args, name) for name in names.split()}
    report = Report("train_loss", "distance_ratio", "stopped", "skipped", "repeated")
    corpus = args.corpus if args.text_column is None else corpus_and_settings(args)[0]
    voice = train_voice(
        corpus, args.out, args.model, hparams=changed_settings(args), callbacks=[report], **options
    )
    if report.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if is_rank_zero():
        print(*voice.diagnose(), f"The voice is in {args.out}, at step {voice.step}.", sep="\n")
    return 0


def speaking_voice(args: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    from helpers.voice.speaking import Voice

    voice, changes = Voice.load(args.run, device=args.device, vocoder=args.vocoder), dict(args.set)
    if "replacements" in changes:  # added to those that the voice was saved with
        added = voice.hparams.replace(replacements=changes["replacements"]).replacements
        changes["replacements"] = dict(voice.hparams.replacements + added)
    controls = {name: getattr(args, name) for name in ("seed", "speed", "pitch", "speaker")}
    return voice.with_settings(**changes), controls


def standard_input() -> str:
    from helpers.text_files import MAX_LINE_BYTES, UNREADABLE, decode, is_damaged

    if len(data := sys.stdin.buffer.read(MAX_LINE_BYTES + 1)) > MAX_LINE_BYTES:
        raise InputError(
            f"standard input has over {MAX_LINE_BYTES:,} bytes; give malsori read a file instead"
        )
    if is_damaged(text := decode(data)):
        raise InputError(f"standard input {UNREADABLE}")
    return text


def say(args: argparse.Namespace) -> int:
    if (args.text is None) == (args.file is None):
        raise InputError("give either TEXT or --file")
    voice, controls = speaking_voice(args)
    if args.file is None:
        voice.say(standard_input() if args.text == "-" else args.text, out=args.out, **controls)
    else:
        voice.say_file(args.file, args.out, **controls)
    return 0


def read(args: argparse.Namespace) -> int:
    voice, controls = speaking_voice(args)
    for skipped in voice.read(args.article, args.out, **controls):
        complain(f"left out: {skipped}")
    return 0


def pronounce(args: argparse.Namespace) -> int:
    from helpers.text.filtering import pronounced_lines

    is_piped = args.text in (None, "-")
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace") if is_piped else args.text.splitlines()
    for line in pronounced_lines(lines, changed_settings(args)):
        print(line, flush=True)
    return 0


def export(args: argparse.Namespace) -> int:
    from helpers.voice.speaking import Voice

    path = Voice.load(args.run, device="cpu", vocoder="learned").export(args.out)
    print(f"The voice is {path}. Fill in the consent and licence in MODEL_CARD.md before you share it.")
    return 0


def evaluate(args: argparse.Namespace) -> int:
    from helpers.voice.evaluation.report import describe_report
    from helpers.voice.speaking import Voice

    report = Voice.load(args.run, device=args.device, vocoder=args.vocoder).evaluate(
        args.sentences, asr=args.asr
    )
    print(as_json(report) if args.json else describe_report(report))
    return 0


def init(args: argparse.Namespace) -> int:
    from helpers.course import init_course

    print(f"The course is in {init_course(args.directory)}. There, run: jupyter lab notebooks")
    return 0


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"malsori: {message} (see {self.prog} --help)\n")


def build_parser() -> Parser:
    parser = Parser(prog="malsori", description="Check a speech corpus, train a voice, and hear it.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, description: str, *shared: str) -> argparse.ArgumentParser:
        # Without abbreviations, a flag added later cannot break a script that shortened an old one.
        sub = commands.add_parser(
            function.__name__, help=description, description=description, allow_abbrev=False
        )
        sub.set_defaults(function=function)
        for name in shared:
            sub.add_argument(name, **SHARED[name])
        return sub

    reading = ("corpus", "--text-column", "--set", "--language")
    sub = command(check, "report whether a corpus will train", *reading, "--json")
    sub.add_argument("--listen", action="store_true", help="have Whisper compare the clips with their texts")
    sub.add_argument("--asr", metavar="MODEL", help="for --listen (default: openai/whisper-small, 1 GB)")
    sub.add_argument("--limit", type=int, metavar="N", help="for --listen: hear N clips, spread evenly")

    sub = command(cut, "cut one long recording into a corpus")
    sub.add_argument("recording", metavar="RECORDING", help="sound or video, of up to three hours")
    sub.add_argument(
        "script",
        nargs="?",
        metavar="SCRIPT",
        help="plain text, SRT or VTT (default: Whisper writes the texts)",
    )
    sub.add_argument("--out", required=True, metavar="CORPUS", help="a new or empty folder")
    sub.add_argument("--language", choices=["ko", "en"], help="default: that of the script, or of the speech")
    sub.add_argument(
        "--asr",
        metavar="MODEL",
        help="default: openai/whisper-base for plain text, and whisper-small with no script",
    )

    sub = command(prepare, "cache a corpus's features", *reading, "--limit")
    sub.add_argument("--out", required=True, metavar="DIR", help="the cache folder")

    sub = command(
        train, "train a voice, or resume the one in RUN", *reading, "--limit", "--device", "--vocoder"
    )
    sub.add_argument("--speaker", metavar="NAME", help="train on this speaker alone (default: on all)")
    sub.add_argument("--out", required=True, metavar="RUN", help="the run folder")
    sub.add_argument("--cache", metavar="DIR", help="the feature cache (default: output/cache)")
    sub.add_argument("--model", choices=["tacotron", "duration", "flow"], help="default: tacotron")
    budget = sub.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=float, metavar="M", help="the run's total training time (default: 5)"
    )
    budget.add_argument("--steps", type=int, metavar="N", help="the run's total steps")
    sub.add_argument("--seed", type=int, metavar="S", help="default: 0")
    sub.add_argument("--init", metavar="RUN", help="start from the weights of another run")
    sub.add_argument(
        "--preset", choices=["small", "paper", "natural"], help="default: natural for duration, else small"
    )
    sub.add_argument(
        "--precision",
        default="float32",
        choices=["float32", "bfloat16", "float16"],
        help="16 bits are for GPUs",
    )
    sub.add_argument(
        "--micro-batches",
        type=int,
        default=1,
        metavar="N",
        help="take each batch in N micro-batches, to save memory",
    )
    sub.add_argument("--tensorboard", action="store_true", help="log curves and sound to RUN/tensorboard")

    speaking = ("run", "--device", "--vocoder", "--set")
    saying = command(say, "speak a text, or each line of a file", *speaking)
    saying.add_argument("text", nargs="?", metavar="TEXT", help="or - for standard input")
    saying.add_argument(
        "--file", metavar="SENTENCES.txt", help="write 0001.wav, 0002.wav, ... one for each line"
    )
    saying.add_argument("-o", "--out", required=True, help="a sound file; with --file, a folder")
    sub = command(read, "read an article or a book into one sound file", *speaking)
    sub.add_argument("article", metavar="ARTICLE", help="plain text or Markdown")
    sub.add_argument("-o", "--out", required=True, metavar="FILE", help=".mp3, .ogg, .flac or .wav")
    for each in (saying, sub):
        each.add_argument("--speaker", metavar="NAME", help="for a voice with several (default: the first)")
        each.add_argument("--seed", type=int, default=0, metavar="S")
        each.add_argument(
            "--speed", type=float, default=1.0, metavar="X", help="for a duration model: 2 is twice as fast"
        )
        each.add_argument(
            "--pitch", type=float, default=0.0, metavar="SEMITONES", help="for a duration model"
        )

    sub = command(pronounce, "print a text as a voice is given it", "--set")
    sub.add_argument("text", nargs="?", metavar="TEXT", help="default: each line of standard input")
    sub.add_argument("--language", choices=["ko", "en"], help="default: Korean from the first Hangul on")

    sub = command(export, "write a voice for Piper, as ONNX", "run")
    sub.add_argument("--out", required=True, metavar="DIR", help="for voice.onnx, its JSON and a model card")

    sub = command(
        evaluate, "score a voice, and have Whisper listen to it", "run", "--json", "--device", "--vocoder"
    )
    sub.add_argument("--sentences", metavar="FILE", help="what Whisper should hear the voice say, one a line")
    sub.add_argument(
        "--asr",
        metavar="MODEL",
        help="on the hub or in a folder (default: openai/whisper-small, a 1 GB download)",
    )

    sub = command(init, "copy the course's notebooks and data into a folder")
    sub.add_argument("directory", metavar="DIR")
    return parser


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


def as_json(values: dict[str, Any]) -> str:
    """Strict JSON, which has null where Python has NaN."""
    finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in values.items()}
    return json.dumps(finite, ensure_ascii=False, indent=2)


def complain(message: object) -> None:
    print("malsori:", " ".join(str(message).splitlines()), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a locale's own encoding may have no Hangul
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parse(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            return args.function(args)
    except (InputError, OSError) as error:
        complain(error)
        return 1
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not re.search("out of memory|allocate memory", str(error)):
            raise
        complain(
            "out of memory; try --micro-batches 2, a smaller batch (--set batch_size=8) or shorter clips"
        )
        return 1
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
