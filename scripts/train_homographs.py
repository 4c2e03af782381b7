"""Train the model that chooses a homograph's reading, and store its weights in helpers/text/english.

    ./run python scripts/train_homographs.py DATA_DIR [--tune] [--out FILE]

DATA_DIR holds train.tsv and wordids.tsv of the Wikipedia Homograph Data (Gorman, Mazovetskiy and Nikolaev;
Apache-2.0). benchmarks/english_text.py scores the weights on the test part, which is never read here.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional

from helpers.files import atomic_write
from helpers.text.english.homograph_data import Example, everyday_examples, place_of, wikipedia_examples
from helpers.text.english.homograph_readings import READINGS
from helpers.text.english.homographs import SHARED, WEIGHTS, Features, homographs_in, score, tokens_of
from helpers.text.english.normalization import normalize

EVERYDAY = Path(__file__).with_name("homograph_sentences.txt")
EVERYDAY_REPEATS = 3  # an encyclopedia has hardly any orders, questions or talk, so these count for more
# L2 penalties, chosen on the tuning part. A word's topic is the easiest feature to overfit.
OWN_PENALTY, SHARED_PENALTY, TOPIC_PENALTY = 0.15, 0.15, 0.3
SMALLEST_WEIGHT = 0.04  # those below it would triple the file and hardly change a decision

Labelled = list[tuple[Features, bool]]


def labelled_features(examples: Sequence[Example]) -> Labelled:
    labelled = []
    for example in examples:
        tokens = tokens_of(normalize(example.sentence))
        wanted = place_of(example, tokens)
        for place, stem, features in homographs_in(tokens):
            if place == wanted and example.reading in READINGS[stem]:
                labelled.append((features, example.reading == READINGS[stem][1]))
    return labelled


def fit(labelled: Labelled) -> Features:
    """Logistic regression by L-BFGS. The loss is convex, so no seed is needed."""
    columns: dict[tuple[str, str], int] = {}
    entries = [
        (row, columns.setdefault((group, name), len(columns)), value)
        for row, (features, _) in enumerate(labelled)
        for group, values in features.items()
        for name, value in values.items()
    ]
    rows, places, values = map(torch.tensor, zip(*entries, strict=True))
    labels = torch.tensor([float(label) for _, label in labelled])
    penalties = torch.tensor([_penalty(group, name) for group, name in columns])
    weights = torch.zeros(len(columns), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, history_size=10, line_search_fn="strong_wolfe")

    def closure() -> torch.Tensor:
        optimizer.zero_grad()
        logits = torch.zeros(len(labels)).index_add(0, rows, weights.index_select(0, places) * values)
        loss = functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")
        loss = loss + (penalties * weights**2).sum()
        loss.backward()
        return loss

    optimizer.step(closure)
    kept: Features = {}
    for (group, name), weight in zip(columns, weights.tolist(), strict=True):
        if abs(weight) >= SMALLEST_WEIGHT:
            kept.setdefault(group, {})[name] = round(weight, 2)
    return kept


def _penalty(group: str, name: str) -> float:
    if group == SHARED:
        return SHARED_PENALTY
    return TOPIC_PENALTY if name.startswith("near ") else OWN_PENALTY


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the English homograph model.")
    parser.add_argument("data", type=Path, help="the folder with train.tsv and wordids.tsv")
    parser.add_argument(
        "--tune", action="store_true", help="hold out the tuning part, score it, store nothing"
    )
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()

    parts = wikipedia_examples(arguments.data)
    training = labelled_features(parts["train"])
    training += labelled_features(everyday_examples(EVERYDAY)) * EVERYDAY_REPEATS
    tuning = labelled_features(parts["tuning"])
    if arguments.tune:
        weights = fit(training)
        right = sum((score(features, weights) > 0) == label for features, label in tuning)
        print(f"{right / len(parts['tuning']):.1%} of {len(parts['tuning']):,} tuning sentences are right")
        return
    stored = json.dumps(fit(training + tuning), sort_keys=True, separators=(",", ":"))
    with atomic_write(arguments.out) as file:
        file.write(stored.replace("},", "},\n").encode() + b"\n")
    print(f"wrote {arguments.out}: {arguments.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
