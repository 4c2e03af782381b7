"""Checks for chapter 06, Operator."""

from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from helpers.exercises.hints import as_number, as_tensor, close, require
from helpers.special_tokens import EOS_ID, PAD_ID
from helpers.training.operator import Callback, Operator
from helpers.training.progress import Metrics
from helpers.training.task import Task
from helpers.training.text_to_text import shift_right


class _Scripted(Task):
    """A task whose validations give these exact matches, one after another."""

    def __init__(self, exact_matches: Iterable[float]) -> None:
        self.exact_matches = iter(exact_matches)

    def loss(self, model: Any, batch: Any, criterion: Callable[..., Any]) -> Tensor:
        return criterion(model(batch), batch)

    def validate(self, model: nn.Module, batches: Iterable[Any], criterion: Callable[..., Any]) -> Metrics:
        exact_match = next(self.exact_matches)
        return {"loss": 1 - exact_match, "bleu": 50 + 49 * exact_match, "exact_match": exact_match}


def exercise_1(good_enough: Any) -> None:
    """A callback that stops at an exact match of 0.9."""
    for scores in ([0.1, 0.6, 0.95, 0.7, 0.8], [0.3, 0.89, 0.5, 0.9, 0.8, 0.85], [0.5, 0.8, 0.7]):
        callback = good_enough() if isinstance(good_enough, type) else good_enough
        require(isinstance(callback, Callback), "Pass `check` a subclass of `Callback`.")
        model, batches = nn.Linear(1, 1), [torch.ones(2, 1)]
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        operator = Operator(model, optimizer, nn.L1Loss(), _Scripted(scores), [callback], device="cpu")
        done = len(operator.fit(batches, batches, epochs=len(scores)))

        wanted = next((count for count, score in enumerate(scores, 1) if score >= 0.9), len(scores))
        seen = f"With exact matches of {scores}, training ended after validation {done}."
        require(done >= wanted, f"{seen} That is too early. Which score of which row do you read?")
        require(done == wanted or 0.9 not in scores, f"{seen} Exactly 0.9 is good enough too.")
        require(
            done == wanted, f"{seen} Read the newest row, and see what `fit` looks at to know when to stop."
        )


def exercise_2(clip: Callable[[list[Tensor], float], Any]) -> None:
    """Gradient clipping."""
    cases = [([[3.0, 4.0], [12.0]], 1.0), ([[0.3], [0.0, -0.4]], 1.0), ([[-2.0, 2.0], [0.0, 1.0]], 2.5)]
    for numbers, limit in [*cases, ([[0.0], [0.0]], 1.0)]:
        gradients = [torch.tensor(each) for each in numbers]
        result = clip([each.clone() for each in gradients], limit)
        require(isinstance(result, list | tuple) and len(result) == 2, "Return one tensor for each given.")
        got = torch.cat([as_tensor(new, old.shape) for new, old in zip(result, gradients, strict=True)])
        before = torch.cat(gradients)
        if before.norm() <= limit:
            require(close(got, before), f"{numbers} is within the limit of {limit:g}, and should not change.")
            continue
        require(
            close(got / got.norm(), before / before.norm()),
            f"{numbers} now points another way. Shrink every number of every tensor by the same factor.",
        )
        require(close(got.norm(), limit), f"All together, the length is now {got.norm():.3g}, not {limit:g}.")


def exercise_3(teacher_forced_loss: Callable[[Any, Any], Any]) -> None:
    """The bug: decoder input and labels swapped."""
    targets = torch.tensor([[5, 7, 4, 8, EOS_ID], [6, 3, EOS_ID, PAD_ID, PAD_ID]])
    lengths, real = torch.tensor([5, 3]), targets != PAD_ID
    batch = SimpleNamespace(
        sources=targets + 1, source_lengths=lengths, targets=targets, target_lengths=lengths
    )
    logits, given = 3 * torch.randn(2, 5, 9), []

    def model(sources: Tensor, lengths: Tensor, decoder_inputs: Tensor) -> Tensor:
        given.append(as_tensor(decoder_inputs, targets.shape, "The decoder's input"))
        return logits

    loss, shifted = as_number(teacher_forced_loss(model, batch)), shift_right(targets)
    require(given, "The model was never called.")
    seen = f"For the target {targets[0].tolist()}, the decoder is given {given[0][0].tolist()}."
    require(
        not close(loss, cross_entropy(logits[real], targets[real])) or not torch.equal(given[0], targets),
        f"{seen} That is also its label, so it only has to repeat what it is given.",
    )
    require(
        torch.equal(given[0][real], shifted[real]),
        f"{seen} Free-running, what is the first token that it gets? Which comes first, input or label?",
    )
    require(
        not close(loss, cross_entropy(logits.flatten(0, 1), targets.flatten())),
        "The input is right, but padding now counts in the loss.",
    )
    require(
        close(loss, cross_entropy(logits[real], targets[real])),
        "The input is right. Each step's label should be the token that follows its input.",
    )
