"""Tacotron from scratch on the practice corpus, by the command that a reader types, for several seeds.

./run python benchmarks/tacotron.py [--minutes 5] [--seeds 0 1 2] [--kss FOLDER]

With --kss, the first seed's voice is then fine-tuned on that corpus, and the paper's preset takes some steps.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from helpers import Voice

COLUMNS = (
    *("step", "sentences", "distance_ratio", "untrained_ratio", "shuffled_text_ratio"),
    *("stopped", "skipped", "repeated", "linear_error", "pseudo_inverse_error"),
)


def train(run: Path, *arguments: object) -> Voice:
    command = [sys.executable, "-m", "helpers.cli", "train", *map(str, arguments), "--out", str(run)]
    subprocess.run([*command, "--model", "tacotron", "--device", "cpu"], check=True, stdout=sys.stderr)
    return Voice.load(run)


def report(name: str, voice: Voice) -> None:
    scores = voice.evaluate(aesthetics=False)
    print(name, *(f"{column}={round(scores[column], 3)}" for column in COLUMNS), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--kss", type=Path)
    parser.add_argument("--kss-minutes", type=float, default=5)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the runs")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for seed in args.seeds:
            report(f"seed {seed}:", train(folder / f"seed-{seed}", "--minutes", args.minutes, "--seed", seed))
        if args.kss:
            first = folder / f"seed-{args.seeds[0]}"
            report(
                "fine-tuned:", train(folder / "kss", args.kss, "--init", first, "--minutes", args.kss_minutes)
            )
            paper = train(folder / "paper", args.kss, "--preset", "paper", "--steps", 20)
            print("paper preset, training loss:", *(f"{row['train_loss']:.3f}" for row in paper.history))


if __name__ == "__main__":
    main()
