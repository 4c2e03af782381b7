"""The Operator beside a bare loop, and the share of a step spent waiting for batches, for both voice models.

./run python benchmarks/operator_overhead.py [CORPUS] [--seconds 18]
"""

import copy
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from statistics import median, quantiles

import measuring
import torch

from helpers import Operator, SpeechDataset, preprocess, settings
from helpers.datasets import Batch
from helpers.training import warmup_decay
from helpers.voice.data import hold_out, training_loader
from helpers.voice.recipe import MODELS

STEPS_A_TURN = 4


def bare_loop(parts: Operator, batches: Iterable[Batch]) -> None:
    """What one would write by hand. It borrows an Operator's parts, and none of its code."""
    model, optimizer, losses = parts.model, parts.optimizer, []
    model.train()
    for batch in batches:
        optimizer.zero_grad()
        loss = parts.task.loss(model, batch, parts.criterion)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())


def slowdowns(
    operator: Operator, batches: list[Batch], seconds: float, clock: Callable[[], float]
) -> list[float]:
    """The Operator's time over the bare loop's, for each turn that both take on the same few batches."""
    twin = copy.deepcopy(operator)
    found: list[float] = []
    end = clock() + seconds
    for turn, first in enumerate(itertools.cycle(range(0, len(batches), STEPS_A_TURN))):
        some, spent = batches[first : first + STEPS_A_TURN], {}
        # Whoever goes second finds the batches in the processor's cache, so the order alternates.
        for name in ("operator", "bare") if turn % 2 else ("bare", "operator"):
            start = clock()
            if name == "operator":
                operator.fit(some, steps=operator.progress.step + len(some))
            else:
                bare_loop(twin, some)
            spent[name] = clock() - start
        found.append(spent["operator"] / spent["bare"])
        if clock() > end and len(found) > 4:
            break
    return found[1:]


def one_epoch(operator: Operator, loader: Iterable[Batch], clock: Callable[[], float]) -> tuple[float, float]:
    """Seconds between asking for a batch and having it, and seconds in all."""
    waited = 0.0

    def timed() -> Iterator[Batch]:
        nonlocal waited
        asked = clock()
        for batch in loader:
            waited += clock() - asked
            yield batch
            asked = clock()

    start = clock()
    operator.run_epoch(timed())
    return waited, clock() - start


def main() -> None:
    parser = measuring.parser(__doc__)
    parser.add_argument("corpus", nargs="?", default=settings.PRACTICE_CORPUS, metavar="CORPUS")
    parser.add_argument("--seconds", type=float, default=18, help="for each model's comparison")
    parser.add_argument(
        "--cpu-time", action="store_true", help="on a busy machine: one thread, and its own time"
    )
    parser.add_argument("--limit", type=int, default=1000, help="clips to use")
    args = parser.parse_args()
    torch.set_num_threads(1 if args.cpu_time else measuring.THREADS)
    clock = time.thread_time if args.cpu_time else time.perf_counter

    for name, kind in MODELS.items():
        torch.manual_seed(0)
        model = kind()
        cache = preprocess(
            args.corpus, settings.output_dir("cache"), model.hparams, args.limit, progress=False
        )
        loader = training_loader(hold_out(SpeechDataset(cache))[0], seed=0, model=model)
        operator = Operator(model, model.configure_optimizer(), schedule=warmup_decay, device="cpu")
        batches = list(loader)
        real = sum(int(batch.mel_lengths.sum()) for batch in batches)
        padding = 1 - real / sum(batch.mels.shape[:2].numel() for batch in batches)

        found = slowdowns(operator, batches, args.seconds, clock)
        low, _, high = quantiles(found)
        print(
            f"{name}: the Operator takes {median(found):.3f}x a bare loop's time "
            f"(quartiles {low:.3f} and {high:.3f}, {len(found)} turns); padding is {padding:.1%}"
        )
        waited, whole = one_epoch(operator, loader, clock)
        print(f"  {waited / whole:.1%} of an epoch of {whole:.1f} s is spent waiting for batches")


if __name__ == "__main__":
    main()
